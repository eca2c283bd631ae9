"""A rating study's results for LaTeX: overall, and then by category."""

from collections.abc import Iterator

from evaluation.kinds.grid.findings import Findings
from evaluation.kinds.grid.overall import overall_tables
from evaluation.kinds.grid.results import GridResults
from evaluation.results import latex
from evaluation.results.outputs import File


@latex.with_preamble
def write_tables(results: GridResults) -> Iterator[str]:
    def row(index: int) -> list[str]:
        rates = {arm: score.rate for arm, score in findings.scores(index)}
        cells = (latex.with_interval(rates.get(arm)) for arm in results.arms)
        return [results.categories[index].name, *cells]

    findings = Findings(results)
    yield from overall_tables(findings)
    if len(categories := range(len(results.categories))) > 1:
        caption = "Click rate by category, in percent, with its 95% interval."
        yield from latex.tables(
            results,
            [caption, *findings.remarks_on_categories(categories)],
            ["Category", *latex.short_names(results.arms).values()],
            [row(index) for index in categories],
        )


TABLES = File("latex", "tex", "The scores and the differences as LaTeX tables.", write_tables)
