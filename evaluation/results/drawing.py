"""The look that all charts share, and turning one into a file."""

import gc
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

import numpy as np

from evaluation.models import Arm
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
HATCHES = ("", "////", "....", "xxxx")
INK, GRID, STAMP = "#222222", "#e4e4e4", "#a8261b"

# The first font comes with Matplotlib. The rest, where installed, supply other scripts.
FONTS = (
    *("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "WenQuanYi Zen Hei", "Arial Unicode MS"),
    *("Droid Sans Fallback", "Noto Sans Devanagari", "Noto Sans Thai"),
)
STYLE: dict[Any, Any] = {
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
    wrapped = textwrap.wrap(text := printable(text), width)
    if len(wrapped) > lines:  # keep the end too, where long names tend to differ
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: width // 2]}…{text[1 - width // 2 :]}"]
    return "\n".join(wrapped)


def labels(names: Sequence[str], width: int = 24, lines: int = 2) -> list[str]:
    """Likewise for names that are shown together, which must stay apart."""
    shown = [label(name, width, lines) for name in names]
    room = width * lines
    alike: dict[str, list[int]] = {}
    for at, text in enumerate(shown):
        alike.setdefault(text, []).append(at)
    for places in (places for places in alike.values() if places[1:]):
        # Leave out most of what they share, so that there is room for what differs.
        group = [names[at] for at in places]
        shared = max(0, len(commonprefix(group)) - width // 4)  # noqa: RUF071 (not paths)
        for at, name in zip(places, group, strict=True):
            part = f"{name[: width // 3]}…{name[shared:]}" if shared > width // 3 else name
            part = printable(part if len(part) <= room else f"{part[: room - 1]}…")
            shown[at] = "\n".join(
                part[start : start + width] for start in range(0, len(part), width)
            )
    used: set[str] = set()
    return [unused_name(text, used) for text in shown]


def arm_labels(arms: Sequence[Arm], width: int = 30, lines: int = 2) -> dict[Arm, str]:
    return dict(zip(arms, labels([arm.label for arm in arms], width, lines), strict=True))


def longest_line(names: Sequence[str]) -> int:
    return max(len(line) for name in names for line in name.splitlines() or [""])


def render(chart: Chart, results: Results, format: str) -> bytes:
    with _drawing:
        file = _draw(chart, results, format)
    gc.collect()  # a figure is full of cycles, and a zip's worth of them would pile up
    return file


def _draw(chart: Chart, results: Results, format: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    file = BytesIO()
    with rc_context({**STYLE, "font.family": _fonts()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(layout="constrained")
        chart.draw(results, figure)
        _finish_footnote(figure, results)
        figure.savefig(file, format=format)
    return file.getvalue()


def footnote(figure: "Figure", *sentences: str) -> None:
    """Add to the words below a chart."""
    if text := " ".join(filter(None, [figure.get_supxlabel(), *sentences])):
        figure.supxlabel(text, size=8)


def _finish_footnote(figure: "Figure", results: Results) -> None:
    """It gets room of its own, so that it covers no data."""
    width, height = figure.get_size_inches()
    text = " ".join([*results.disclosures, figure.get_supxlabel()])
    if lines := textwrap.wrap(printable(text), int(width / 0.075)):
        figure.set_size_inches(width, height + 0.15 * len(lines))
        figure.supxlabel("\n".join(lines), size=8, color=STAMP if results.study.simulated else INK)


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return [*(name for name in FONTS if name in installed), "sans-serif"]


def ends(estimates: list[Estimate]) -> np.ndarray:
    """The intervals' lower and upper ends as a (2, n) array, with NaN where there is none."""
    return np.array([(each.low, each.high) for each in estimates], dtype=float).reshape(-1, 2).T


def draw_nothing(figure: "Figure", reason: str) -> None:
    figure.set_size_inches(5, 1.5)
    figure.text(0.5, 0.5, reason, ha="center", va="center")
