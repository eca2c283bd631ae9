"""Tables for LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterator, Sequence

from evaluation.results.findings import comparisons, p_in_words, points, scopes, scores
from evaluation.results.loading import Results
from evaluation.results.outputs import File
from evaluation.stats.intervals import Estimate

ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # After a line break, a bare [ or * would be read as its option.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    "\0": "{}",  # keeps two hyphens from becoming a dash
}


def escape(text: str) -> str:
    unjoined = re.sub(r"(?<=-)(?=-)", "\0", re.sub(r"[\x00-\x1f\x7f]+", " ", text))
    return unjoined.translate(str.maketrans(ESCAPES))


def with_interval(estimate: Estimate | None) -> str:
    if not estimate:
        return "–"
    if estimate.low is None or estimate.high is None:
        return points(estimate.value)
    return f"{points(estimate.value)} ({points(estimate.low)}, {points(estimate.high)})"


def table(
    results: Results, caption: str, header: Sequence[str], *blocks: Sequence[Sequence[str]]
) -> Iterator[str]:
    """A booktabs table of plain-text cells, with a rule between blocks of rows."""

    def line(cells: Sequence[str]) -> str:
        return "  " + " & ".join(map(escape, cells)) + " \\\\\n"

    caption += " The raters were simulated." * results.study.simulated
    yield "% Needs \\usepackage{booktabs}\n\\begin{table}\n\\centering\n"
    yield f"\\caption{{{escape(caption)}}}\n\\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}\n"
    yield "  \\toprule\n" + line(header)
    for block in filter(None, blocks):
        yield "  \\midrule\n" + "".join(map(line, block))
    yield "  \\bottomrule\n\\end{tabular}\n\\end{table}\n\n"


def write_tables(results: Results) -> Iterator[str]:
    def row(index: int | None, name: str) -> list[str]:
        rates = {arm: score.rate for arm, score in scores(results, index)}
        return [name, *(with_interval(rates.get(arm)) for arm in results.arms)]

    yield from table(
        results,
        "Click rate in percent, with its 95% interval.",
        ["Category", *(arm.label for arm in results.arms)],
        [row(*scope) for scope in scopes(results)[1:]],
        [row(None, "All categories")] * (len(results.categories) > 1),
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
