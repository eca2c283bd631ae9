"""The charts of a ranking study: a panel for all categories, and one for each group."""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from evaluation.kinds.grid import overall
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.ranking.precision import BANDS, Precision, Scope
from evaluation.results.drawing import (
    INK,
    NARROW,
    arm_labels,
    colour,
    draw_nothing,
    ends,
    footnote,
    label,
)
from evaluation.results.outputs import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 12
MARKERS = "osD^vPX"
BAND_COLOURS = ("#e6e4df", "#b4cde0", "#5f97c2", "#14507f")


def panels(
    precision: Precision, figure: "Figure", height: float, is_narrow: bool
) -> dict[Scope, "Axes"]:
    scopes = precision.summaries[:MOST_PANELS]
    if len(scopes) < len(precision.summaries):
        footnote(figure, f"The first {len(scopes) - 1} of {len(precision.summaries) - 1:,} groups.")
    across = 1 if is_narrow else 2 if len(scopes) == 4 else min(len(scopes), 3)
    rows = ceil(len(scopes) / across)
    figure.set_size_inches(NARROW if is_narrow else (7, 9, 11)[across - 1], rows * height + 0.5)
    found = {scope: figure.add_subplot(rows, across, at) for at, scope in enumerate(scopes, 1)}
    for scope, axes in found.items():
        axes.set_title(label(scope.title, 26 if is_narrow else 36, 1), loc="left", size=10)
    return found


def draw_curves(results: GridResults, figure: "Figure") -> None:
    if not len(results.clicks.clicked):
        return draw_nothing(figure, "No method has votes.")
    precision = Precision(results)
    for scope, axes in panels(precision, figure, 3.2, results.is_narrow).items():
        for arm in results.arms:
            curve = precision.curve(scope, arm)
            ks, rates = list(curve), [score.rate for score in curve.values()]
            marker = MARKERS[arm.slot % len(MARKERS)]
            axes.plot(ks, [rate.value for rate in rates], marker=marker, ms=4, color=colour(arm))
            low, high = ends(rates)
            axes.fill_between(ks, low, high, color=colour(arm), alpha=0.13, linewidth=0)
            axes.vlines(ks, low, high, colour(arm), linewidth=0.8, alpha=0.6)
        axes.set(ylim=(0, 1.02), xticks=precision.cutoffs, xlabel="k", ylabel="Precision at k")
    letters, columns = (18, 2) if results.is_narrow else (30, 3)
    names = list(arm_labels(results.arms, letters).values())
    figure.legend(figure.axes[0].lines, names, loc="outside upper center", ncols=columns)
    if any(precision.at(Scope(), k).coverage for k in precision.cutoffs):
        footnote(
            figure, "At each k, a mean is over the categories in which all its methods reach k."
        )
    return None


def draw_distribution(results: GridResults, figure: "Figure") -> None:
    if not len(results.clicks.clicked):
        return draw_nothing(figure, "No method has votes.")
    precision, places = Precision(results), range(len(results.arms))
    names = arm_labels(results.arms, 12 if results.is_narrow else 20).values()
    for scope, axes in panels(
        precision, figure, 0.9 + 0.38 * len(places), results.is_narrow
    ).items():
        counts = np.array([precision.distribution(scope, arm) for arm in results.arms]).T
        shares = counts / counts.sum(axis=0).clip(1)
        for band, lefts in enumerate(shares.cumsum(axis=0) - shares):
            bars = axes.barh(places, shares[band], 0.7, lefts, color=BAND_COLOURS[band])
            numbers = [str(count or "") for count in counts[band]]
            axes.bar_label(bars, numbers, label_type="center", color="white" if band == 3 else INK)
        axes.set_yticks(places, list(names))
        axes.set(xlim=(0, 1), ylim=(len(places) - 0.5, -0.5), xlabel="Share of categories")
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.grid(False)
    title = f"Precision at {precision.main}"
    handles = figure.axes[0].patches[:: len(places)]
    columns = 2 if results.is_narrow else len(BANDS)
    figure.legend(handles, BANDS, title=title, loc="outside upper center", ncols=columns)
    return None


OVERALL = Chart[GridResults](
    "overall-chart",
    overall.SUMMARY,
    lambda results, figure: overall.draw_overall(Precision(results).overall, figure),
)
CURVES = Chart("chart", "Each method's precision at k, with 95% intervals.", draw_curves)
DISTRIBUTION = Chart(
    "distribution-chart", "The categories by band of precision.", draw_distribution
)
