"""The charts of a rating study."""

from math import ceil
from typing import TYPE_CHECKING, Any

from evaluation.kinds.grid import overall
from evaluation.kinds.grid.findings import Findings
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Arm
from evaluation.results import lettering
from evaluation.results.drawing import (
    INK,
    NARROW,
    arm_labels,
    colour,
    draw_nothing,
    ends,
    footnote,
    hatch,
    labels,
    longest_line,
)
from evaluation.results.findings import scopes
from evaluation.results.outputs import Chart
from evaluation.stats.clicks import by_position

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SLOTS_A_ROW = 76  # bars, and the gaps between their groups
MOST_ROWS = 6
SLOTS_A_NARROW_ROW, MOST_NARROW_ROWS = 20, 12
MOST_DIFFERENCES = 45


def draw_scores(results: GridResults, figure: "Figure") -> None:
    findings = Findings(results)
    arms = [
        arm for arm, votes in zip(results.arms, results.rates.votes.T, strict=True) if votes.any()
    ]
    if not arms:
        draw_nothing(figure, "No method has votes.")
        return
    groups = scopes(results)[len(results.categories) == 1 :]
    most = max(2, (SLOTS_A_NARROW_ROW if results.is_narrow else SLOTS_A_ROW) // (len(arms) + 1))
    if len(groups) > (room := most * (MOST_NARROW_ROWS if results.is_narrow else MOST_ROWS)):
        groups = groups[:room]
        footnote(figure, f"The first {len(groups) - 1} of {len(results.categories):,} categories.")
    footnote(figure, *findings.remarks_on_categories(index for index, _ in groups))
    if findings.coverage:
        footnote(figure, f"“All”: {findings.coverage}")
    rows = ceil(len(groups) / most)
    across = ceil(len(groups) / rows)
    width = min(NARROW if results.is_narrow else 11, max(5, 1.5 + across * (len(arms) + 1) * 0.28))
    names = list(arm_labels(arms).values())
    columns = max(1, int(width / (0.6 + 0.08 * longest_line(names))))
    figure.set_size_inches(width, 3.3 * rows + 0.3 * ceil(len(arms) / columns))
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        draw_groups(findings, axes, arms, groups[row * across : (row + 1) * across], across)
        name_groups(axes, groups[row * across : (row + 1) * across], (width - 1.3) / across)
    handles: list[Any] = figure.axes[0].containers[: len(arms)]
    figure.legend(handles, names, loc="outside upper left", ncols=columns)


def draw_groups(
    findings: Findings,
    axes: "Axes",
    arms: list[Arm],
    groups: list[tuple[int | None, str]],
    room: int,
) -> None:
    width = 1 / (len(arms) + 1)
    rates = [{arm: score.rate for arm, score in findings.scores(index)} for index, _ in groups]
    bars = [
        (at + (place - (len(arms) - 1) / 2) * width, arm, found[arm])
        for place, arm in enumerate(arms)
        for at, found in enumerate(rates)
        if arm in found
    ]
    for arm in arms:
        own = [(x, rate.value) for x, other, rate in bars if other == arm] or [(0, 0)]
        places, heights = zip(*own, strict=True)
        axes.bar(places, heights, width * 0.92, color=colour(arm), hatch=hatch(arm))
    middles, (low, high) = [x for x, _, _ in bars], ends([rate for _, _, rate in bars])
    axes.vlines(middles, low, high, "#ffffff99", linewidth=2)  # so that they show on dark bars
    axes.vlines(middles, low, high, INK, linewidth=0.9)
    if groups[0][0] is None:
        axes.axvspan(-0.5, 0.5, color="#f1f1f1", zorder=0)
    axes.set_xlim(-0.5, room - 0.5)
    rate_axis(axes)
    if raters := votes_a_photo(findings.results):
        scale: Any = (lambda rate: rate * raters, lambda score: score / raters)
        paper = axes.secondary_yaxis("right", scale)
        paper.locator_params("y", nbins=5, integer=True)
        paper.set_ylabel(f"Score: clicks a photo, out of {raters:,}")


def name_groups(axes: "Axes", groups: list[tuple[int | None, str]], inches: float) -> None:
    names = ["All" if index is None else name for index, name in groups]
    letters = int(inches / 0.075)
    upright = all(
        lettering.columns(name) <= 2 * letters and longest_line(name.split()) <= letters
        for name in names
    )
    if upright or letters > 11:
        axes.set_xticks(range(len(names)), labels(names, letters, 3))
    else:
        slanted = labels(names, 22, 1)
        axes.set_xticks(range(len(names)), slanted, rotation=40, ha="right", rotation_mode="anchor")
    axes.tick_params("x", length=0)


def votes_a_photo(results: GridResults) -> int | None:
    """How many votes every photo has. Only then is the paper's score a rescaled rate."""
    counts = set(results.clicks.shown.tolist()) - {0}
    return counts.pop() if len(counts) == 1 else None


def draw_differences(results: GridResults, figure: "Figure") -> None:
    findings = Findings(results)
    compared = findings.comparisons()
    if not compared:
        draw_nothing(figure, "No two methods have votes in one category.")
        return
    if len(compared) > MOST_DIFFERENCES:
        compared = [found for found in compared if found.method == compared[0].method]
        footnote(figure, "Only the first method's differences; the table has them all.")
    figure.set_size_inches(NARROW if results.is_narrow else 6.5, 1 + 0.36 * len(compared))
    axes, places = figure.subplots(), range(len(compared))
    differences = [found.difference for found in compared]
    axes.axvline(0, color="#888888", linewidth=0.8)
    low, high = 100 * ends(differences)
    axes.hlines(places, low, high, INK, linewidth=1.2)
    axes.plot([100 * difference.value for difference in differences], places, "o", color=INK)
    names = arm_labels(results.arms, 10 if results.is_narrow else 26, 1)
    axes.set_yticks(places, [f"{names[c.method]} − {names[c.baseline]}" for c in compared])
    axes.set_ylim(len(compared) - 0.5, -0.5)
    axes.set_xlabel("Difference in click rate,\npercentage points")
    footnote(figure, *findings.remarks(differences))


def draw_positions(results: GridResults, figure: "Figure") -> None:
    rows = by_position(results.votes.position, results.clicks.clicked)
    if not rows:
        draw_nothing(figure, "No vote has a known position.")
        return
    figure.set_size_inches(NARROW if results.is_narrow else 6.5, 2.6)
    axes, (places, _, rates) = figure.subplots(), zip(*rows, strict=True)
    axes.fill_between(places, *ends(list(rates)), color="#d5d5d5", linewidth=0)
    axes.plot(places, [rate.value for rate in rates], ".-", color=INK, linewidth=1, markersize=3)
    axes.set_xlabel("Position on the page")
    axes.locator_params("x", integer=True)
    rate_axis(axes)


def rate_axis(axes: "Axes") -> None:
    axes.set(ylim=(0, 1), ylabel="Click rate")
    axes.yaxis.set_major_formatter("{x:.0%}")


OVERALL = Chart[GridResults](
    "overall-chart",
    overall.SUMMARY,
    lambda results, figure: overall.draw_overall(Findings(results), figure),
)
SCORES = Chart("chart", "Each method's click rate by category, with 95% intervals.", draw_scores)
DIFFERENCES = Chart(
    "differences-chart", "The overall differences, with 95% intervals.", draw_differences
)
POSITIONS = Chart("positions-chart", "The click rate at each place on the page.", draw_positions)
