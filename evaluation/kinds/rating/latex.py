"""A rating study's scores and differences, for LaTeX."""

from collections.abc import Iterator

from evaluation.kinds.grid.findings import comparisons, scores
from evaluation.kinds.grid.results import GridResults
from evaluation.results.findings import p_in_words, scopes
from evaluation.results.latex import table, with_interval
from evaluation.results.outputs import File


def write_tables(results: GridResults) -> Iterator[str]:
    def row(index: int | None, name: str) -> list[str]:
        rates = {arm: score.rate for arm, score in scores(results, index)}
        return [name, *(with_interval(rates.get(arm)) for arm in results.arms)]

    yield from table(
        results,
        "Click rate in percent, with its 95% interval.",
        ["Category", *(arm.label for arm in results.arms)],
        [row(*scope) for scope in scopes(results)[1:]],
        [row(None, "All categories")] if len(results.categories) > 1 else [],
    )
    differences = [
        [f"{found.method} − {found.baseline}", with_interval(found.difference), p_in_words(found.p)]
        for found in comparisons(results.rates, results.arms)
    ]
    if differences:
        yield from table(
            results,
            "Differences in click rate, in percentage points, with 95% intervals and "
            "p-values corrected by Holm's method.",
            ["Methods", "Difference", "p"],
            differences,
        )


TABLES = File("latex", "tex", "The scores and the differences as LaTeX tables.", write_tables)
