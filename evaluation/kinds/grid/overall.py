"""The overall result by itself, as a paper opens with it: a small chart and two tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from evaluation.kinds.grid.findings import Findings
from evaluation.models import Arm
from evaluation.results import latex
from evaluation.results.drawing import (
    INK,
    NARROW,
    arm_labels,
    colour,
    draw_nothing,
    ends,
    footnote,
    hatch,
    longest_line,
)
from evaluation.results.figures import p_in_words, points
from evaluation.results.findings import WATCHED, Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUMMARY = "Each method over all categories, with 95% intervals."


def draw_overall(findings: Findings, figure: "Figure") -> None:
    if not (scores := findings.scores()):
        draw_nothing(figure, "No method has votes.")
        return
    arms, rates = [arm for arm, _ in scores], [score.rate for _, score in scores]
    is_narrow = findings.results.is_narrow
    names = list(arm_labels(arms, 14 if is_narrow else 28).values())
    width = NARROW if is_narrow else 3.2 + 0.07 * longest_line(names)
    figure.set_size_inches(width, 0.6 + 0.36 * len(arms))
    axes, places = figure.subplots(), range(len(arms))
    for place, arm, rate in zip(places, arms, rates, strict=True):
        axes.barh(place, rate.value, 0.62, color=colour(arm), hatch=hatch(arm))
    low, high = ends(rates)
    axes.hlines(places, low, high, "#ffffff99", linewidth=2)  # so that they show on dark bars
    axes.hlines(places, low, high, INK, linewidth=0.9)
    axes.set_yticks(places, names)
    axes.set(xlim=(0, 1), ylim=(len(arms) - 0.5, -0.5), xlabel=findings.measure.capitalize())
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.grid(axis="x")
    axes.grid(False, axis="y")
    axes.tick_params("y", length=0)
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, [f"{points(rate.value)}%" for rate in rates])
    figures.tick_params(length=0)
    figures.spines["right"].set_visible(False)
    footnote(figure, *findings.remarks(rates))


def overall_tables(findings: Findings) -> Iterator[str]:
    def score_row(arm: Arm) -> list[str]:
        name = arm.label if names[arm] == arm.label else f"{names[arm]}: {arm.label}"
        if not (score := scores.get(arm)):
            return [name, "–", "–", "–"]
        return [name, latex.with_interval(score.rate), f"{score.images:,}", f"{score.votes:,}"]

    def difference_row(found: Comparison) -> list[str]:
        pair = [names[found.method], names[found.baseline]]
        return [*pair, latex.with_interval(found.difference), p_in_words(found.p)]

    results, measure = findings.results, findings.measure
    scores, names = dict(findings.scores()), latex.short_names(results.arms)
    caption = f"{measure.capitalize()} over all categories, in percent, with its 95% interval."
    remarks = findings.remarks([score.rate for score in scores.values()])
    header = ["Method", measure.capitalize(), "Photos", "Votes"]
    yield from latex.tables(results, [caption, *remarks], header, [*map(score_row, results.arms)])

    if compared := findings.comparisons():
        caption = (
            f"Differences in {measure} (method minus baseline), in percentage points, with 95% "
            "intervals and p-values corrected by Holm's method."
        )
        if results.watch:
            caption += f" {WATCHED}"
        remarks = findings.remarks([found.difference for found in compared])
        header, rows = ["Method", "Baseline", "Difference", "p"], [*map(difference_row, compared)]
        yield from latex.tables(results, [caption, *remarks], header, rows, names=2)
