"""Tables for LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterator, Sequence

from evaluation.results.findings import points
from evaluation.results.loading import Results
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

    if results.study.simulated:
        caption += " The raters were simulated."
    yield "% Needs \\usepackage{booktabs}\n\\begin{table}\n\\centering\n"
    yield f"\\caption{{{escape(caption)}}}\n\\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}\n"
    yield "  \\toprule\n" + line(header)
    for block in filter(None, blocks):
        yield "  \\midrule\n" + "".join(map(line, block))
    yield "  \\bottomrule\n\\end{tabular}\n\\end{table}\n\n"
