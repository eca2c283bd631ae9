"""Tables for LaTeX, in which users' text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from evaluation.models import Arm
from evaluation.results.figures import points
from evaluation.results.latex_scripts import instructions
from evaluation.results.loading import Results
from evaluation.results.outputs import R
from evaluation.results.typesetting import Row, parts, width
from evaluation.stats.intervals import Estimate

BEYOND_LATIN = r"[^\x00-\u017f\u2010-\u2027]"  # and its punctuation
# Global, since LuaTeX looks only as it writes a page out.
NO_LOST_LETTERS = "\\global\\tracinglostchars=3 % stop at a letter that the font lacks\n"
WIDEST_NAME = 14  # ems, or about 28 letters
FLOATS_AT_ONCE = 5  # LaTeX can hold back only so many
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


class Markup(str):
    """A cell of our own LaTeX. As a string, it is plain text that is about as wide."""

    source: str

    def __new__(cls, source: str, as_wide: str) -> "Markup":
        cell = super().__new__(cls, as_wide)
        cell.source = source
        return cell


def escape(text: str) -> str:
    if isinstance(text, Markup):
        return text.source
    unjoined = re.sub(r"(?<=-)(?=-)", "\0", re.sub(r"[\x00-\x1f\x7f]+", " ", text))
    return unjoined.translate(str.maketrans(ESCAPES))


def with_preamble(write: Callable[[R], Iterable[str]]) -> Callable[[R], list[str]]:
    """Begin a file of tables with a comment that says what they need."""

    def write_whole(results: R) -> list[str]:
        body = "".join(write(results))
        needs = [r"Needs \usepackage{booktabs}", *instructions(body, results.study.language)]
        guard = NO_LOST_LETTERS if re.search(BEYOND_LATIN, body) else ""
        return [*(f"% {line}\n" for line in needs), guard, body]

    return write_whole


def short_names(arms: Sequence[Arm]) -> dict[Arm, str]:
    """The methods' names or, if those would crowd a table, keys that the first table explains."""
    if all(width(arm.label) <= WIDEST_NAME for arm in arms):
        return {arm: arm.label for arm in arms}
    return {arm: f"M{number}" for number, arm in enumerate(arms, 1)}


def with_interval(estimate: Estimate | None, figure: Callable[[float], str] = points) -> str:
    if not estimate:
        return "–"
    if estimate.low is None or estimate.high is None:
        return figure(estimate.value)
    return f"{figure(estimate.value)} ({figure(estimate.low)}, {figure(estimate.high)})"


def tables(
    results: Results,
    caption: Sequence[str],
    header: Row,
    rows: Sequence[Row],
    names: int = 1,
    tight: bool = False,
) -> Iterator[str]:
    """A table of plain text, in as many floats as it takes. It starts with columns of `names`."""

    def lines(rows: Sequence[Row]) -> str:
        return "".join(f"  {' & '.join(map(escape, row))} \\\\\n" for row in rows)

    text = " ".join([*caption, *results.disclosures])
    divided = list(parts(header, rows, names, text, tight))
    style = r"\centering\small"
    if tight:  # with room for figures above and below the line
        style += r"\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.15}"
    for number, (head, body) in enumerate(divided, 1):
        part = f" Part {number} of {len(divided)}." if divided[1:] else ""
        yield (
            f"\\begin{{table}}[htbp]\n{style}\n\\caption{{{escape(text + part)}}}\n"
            "\\smallskip\n"
            f"\\begin{{tabular}}{{{'l' * names}{'r' * (len(head[0]) - names)}}}\n"
            f"  \\toprule\n{lines(head)}  \\midrule\n{lines(body)}  \\bottomrule\n"
            "\\end{tabular}\n\\end{table}\n\n"
        )
        if number % FLOATS_AT_ONCE == 0:
            yield "\\clearpage\n\n"
