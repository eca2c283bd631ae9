"""The look that all charts share, and turning one into a file."""

import gc
import re
import threading
import warnings
from collections.abc import Sequence
from io import BytesIO
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

import numpy as np

from evaluation.models import Arm
from evaluation.results import fonts
from evaluation.results.lettering import columns, end, isolated, letters, start, wrap
from evaluation.results.loading import Results
from evaluation.results.outputs import Chart
from evaluation.stats.intervals import Estimate
from pipeline.names import unused_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours for colour-blind readers, with greys for the two baselines,
# then two of Paul Tol's.
PALETTE = (
    *("#0072b2", "#e69f00", "#999999", "#009e73", "#56b4e9"),
    *("#444444", "#d55e00", "#cc79a7", "#332288", "#882255"),
)
NARROW = 3.6  # inches, at which a phone shows a chart's words large enough to read
HATCHES = ("", "////", "....", "xxxx")
INK, GRID, STAMP = "#222222", "#e4e4e4", "#a8261b"

STYLE: dict[Any, Any] = {
    "font.family": fonts.BUNDLED,
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": GRID,
    "legend.frameon": False,
    "hatch.color": "white",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "iconic",
    "savefig.dpi": 200,
}
_drawing = threading.Lock()  # Matplotlib's settings are global


def colour(arm: Arm) -> str:
    return PALETTE[arm.slot % len(PALETTE)]


def hatch(arm: Arm) -> str:
    """What tells two arms apart once the colours have run out."""
    return HATCHES[arm.slot // len(PALETTE) % len(HATCHES)]


def printable(text: str) -> str:
    """Control characters would make an SVG unreadable."""
    return re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", text)


def label(text: str, width: int = 24, lines: int = 2) -> str:
    """Fit what a user typed into a chart."""
    return isolated(_fitted(printable(text), width, lines))


def _fitted(text: str, width: int, lines: int) -> str:
    wrapped = wrap(text, width)
    if len(wrapped) > lines:  # keep the end too, where long names tend to differ
        last = f"{start(wrapped[lines - 1], width // 2)}…{end(text, width // 2 - 1)}"
        wrapped[lines - 1 :] = [last]
    return "\n".join(wrapped)


def labels(names: Sequence[str], width: int = 24, lines: int = 2) -> list[str]:
    """Likewise for names that are shown together, which must stay apart."""
    names = [printable(name) for name in names]
    shown = [_fitted(name, width, lines) for name in names]
    alike: dict[str, list[int]] = {}
    for at, text in enumerate(shown):
        alike.setdefault(text, []).append(at)
    for places in (places for places in alike.values() if places[1:]):
        # Leave out most of what they share, so that there is room for what differs.
        shared = "".join(commonprefix([letters(names[at]) for at in places]))  # noqa: RUF071
        dropped = shared.removesuffix(end(shared, width // 4))
        for at in places:
            name = names[at]
            if columns(dropped) > width // 3:
                name = f"{start(name, width // 3)}…{name.removeprefix(dropped)}"
            shown[at] = _chopped(name, width, lines)
    used: set[str] = set()
    return [isolated(unused_name(text, used)) for text in shown]


def _chopped(text: str, width: int, lines: int) -> str:
    """In full lines, whatever its words, so that the most of it shows."""
    pieces = []
    for _ in range(lines - 1):
        pieces.append(start(text, width))
        text = text.removeprefix(pieces[-1])
    pieces.append(text if columns(text) <= width else f"{start(text, width - 1)}…")
    return "\n".join(filter(None, pieces))


def arm_labels(arms: Sequence[Arm], width: int = 30, lines: int = 2) -> dict[Arm, str]:
    return dict(zip(arms, labels([arm.label for arm in arms], width, lines), strict=True))


def longest_line(names: Sequence[str]) -> int:
    return max(columns(line) for name in names for line in name.splitlines() or [""])


def render(chart: Chart, results: Results, format: str) -> bytes:
    with _drawing:
        file = _draw(chart, results, format)
    gc.collect()  # a figure is full of cycles, and a zip's worth of them would pile up
    return file


def _draw(chart: Chart, results: Results, format: str) -> bytes:
    from matplotlib import rc_context, rcParams
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    file = BytesIO()
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the footnote says so
        figure = Figure(layout="constrained")
        chart.draw(results, figure)
        footnote(figure, *results.disclosures, first=True)
        texts = figure.findobj(Text)
        footnote(figure, fonts.advice(fonts.fit_fonts(texts, results.study.language)))
        _finish_footnote(figure, results)
        if not fonts.are_truetype(texts):
            rcParams["pdf.fonttype"] = 3
        figure.savefig(file, format=format)
    return file.getvalue()


def footnote(figure: "Figure", *sentences: str, first: bool = False) -> None:
    """Add to the words below a chart."""
    said = figure.get_supxlabel()
    if text := " ".join(filter(None, [*sentences, said] if first else [said, *sentences])):
        figure.supxlabel(text, size=8)


def _finish_footnote(figure: "Figure", results: Results) -> None:
    """It gets room of its own, so that it covers no data."""
    width, height = figure.get_size_inches()
    if lines := wrap(printable(figure.get_supxlabel()), int(width / 0.075)):
        figure.set_size_inches(width, height + 0.15 * len(lines))
        figure.supxlabel("\n".join(lines), size=8, color=STAMP if results.study.simulated else INK)


def ends(estimates: list[Estimate]) -> np.ndarray:
    """The intervals' lower and upper ends as a (2, n) array, with NaN where there is none."""
    return np.array([(each.low, each.high) for each in estimates], dtype=float).reshape(-1, 2).T


def draw_nothing(figure: "Figure", reason: str) -> None:
    figure.set_size_inches(5, 1.5)
    figure.text(0.5, 0.5, reason, ha="center", va="center")
