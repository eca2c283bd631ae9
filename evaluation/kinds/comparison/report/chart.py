"""The leaderboards as one chart, with a panel for each question."""

from typing import TYPE_CHECKING

from evaluation.kinds.comparison.report.boards import SETS, Board
from evaluation.kinds.comparison.report.findings import Findings
from evaluation.models import Arm
from evaluation.results.drawing import (
    INK,
    NARROW,
    arm_labels,
    colour,
    draw_nothing,
    ends,
    footnote,
    labels,
    longest_line,
)
from evaluation.results.outputs import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_MODELS = 50


def draw(findings: Findings, figure: "Figure") -> None:
    boards, arms = findings.boards, findings.ranked[:MOST_MODELS]
    if not any(board.entries for board in boards):
        draw_nothing(figure, "No model has votes.")
        return
    lines = 2 if len(arms) <= 12 else 1
    names = list(arm_labels(arms, 18 if findings.is_narrow else 28, lines).values())
    margin = 0.4 + 0.07 * longest_line(names)
    if findings.is_narrow:
        down, across, panel = len(boards), 1, NARROW - margin
    else:
        down, across, panel = 1, len(boards), max(1.6, 4 / len(boards))
    figure.set_size_inches(margin + panel * across, down * (0.9 + 0.17 * lines * len(arms)))
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    titles = labels([board.question.name for board in boards], int(panel / 0.085))
    for axes, board, title in zip(panels, boards, titles, strict=True):
        draw_panel(axes, board, arms)
        axes.tick_params("x", labelbottom=True)
        axes.set_title(title, size=9, weight="bold")
        axes.set_xlabel(findings.measure[0].upper() + findings.measure[1:])
    panels[0].set_yticks(range(len(arms)), names)
    panels[0].set_ylim(len(arms) - 0.5, -0.5)
    if len(findings.arms) > len(arms):
        footnote(figure, f"The first {len(arms)} of {len(findings.arms)} models.")
    footnote(figure, "Lines are 95% intervals.", *findings.remarks)
    if not all(board.standings.connected for board in boards):
        footnote(figure, SETS)


def draw_panel(axes: "Axes", board: Board, arms: list[Arm]) -> None:
    entries = {place: board.by_arm[arm] for place, arm in enumerate(arms) if arm in board.by_arm}
    places, scores = list(entries), [entry.score for entry in entries.values()]
    colours = [colour(entry.arm) for entry in entries.values()]
    low, high = ends(scores)
    axes.hlines(places, low, high, INK, linewidth=1)
    axes.scatter([score.value for score in scores], places, 30, colours, zorder=3)
    if not board.standings.connected:
        for place, entry in entries.items():
            at = entry.score.value, place
            axes.annotate(f"[{entry.linked_set}]", at, (4, 3), textcoords="offset points", size=7)
    axes.grid(axis="x")
    axes.locator_params("x", nbins=4)
    axes.tick_params("y", length=0)


CHART = Chart("chart", "Each model's score on each question, with 95% intervals.", draw)
