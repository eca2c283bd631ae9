"""The audit as a table and as a chart."""

from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from evaluation.kinds.grid.results import GridResults
from evaluation.models import Audit
from evaluation.results import Chart, Table
from evaluation.results.drawing import NARROW, PALETTE, draw_nothing, footnote, label
from evaluation.results.figures import rounded_down, rounded_up
from evaluation.results.tables import CATEGORY, Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_CHARTED = 8
COLOURS = {"precision": PALETTE[0], "recall": PALETTE[6]}


def audits(results: GridResults) -> QuerySet[Audit]:
    return Audit.objects.filter(pool__study=results.study).select_related("pool__category")


def cell(audit: Audit, column: str) -> float:
    """Intervals are rounded outwards."""
    value = getattr(audit, column)
    if not isinstance(value, float):
        return int(value)
    rounding: Any = {"low": rounded_down, "high": rounded_up}.get(column.rpartition("_")[2], round)
    return rounding(value, 4)


def audit_rows(results: GridResults) -> Rows:
    columns = list(AUDIT.columns)[1:]
    for audit in audits(results).defer("pool__state", "pool__looked", "pool__queue").iterator():
        yield audit.pool.category.name, *(cell(audit, column) for column in columns)


AUDIT: Table[GridResults] = Table(
    "audit",
    "Precision and recall as photos were seen. A category's last row describes its labels now.",
    {
        "category": CATEGORY,
        "seen": "How many photos people had judged, the audit's included.",
        "audited": "How many of those were drawn at random, for the audit.",
        "unsettled": "How many of those seen were waiting for more votes.",
        "unseen": "How many photos nobody had judged.",
        "accepted": "How many photos had the label 1, from people or from the model.",
        "precision": "The estimated share of those that people would accept.",
        "precision_low": "Its proven lower bound.",
        "precision_high": "The upper end of its interval.",
        "recall": "The estimated share of all that people would accept which had the label 1.",
        "recall_low": "Its proven lower bound.",
        "recall_high": "The upper end of its interval.",
        "precision_target": "The precision that was wanted then.",
        "recall_target": "The recall that was wanted then.",
        "confidence": "The chance that both lower bounds hold.",
        "met": "1 if the targets were proven, else 0.",
    },
    audit_rows,
)


def draw_panel(axes: "Axes", history: list[Audit], name: str) -> None:
    seen, colour = [one.seen for one in history], COLOURS[name]
    value, low, high, target = (
        [getattr(one, name + end) for one in history] for end in ("", "_low", "_high", "_target")
    )
    axes.fill_between(seen, low, high, color=colour, alpha=0.18, linewidth=0, label="Interval")
    axes.vlines(seen[-1], low[-1], high[-1], colour, linewidth=1)
    axes.plot(seen, value, color=colour, marker="o", markevery=[-1], ms=4, label="Estimate")
    axes.axhline(target[-1], color="#222222", linestyle="--", linewidth=1, label="Target")
    axes.set(ylim=(0, 1.03), xlim=(0, None), xlabel="Photos seen")
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("x", integer=True, nbins=6)


def draw(results: GridResults, figure: "Figure") -> None:
    columns, width = (1, NARROW) if results.is_narrow else (2, 8)
    rows = audits(results).filter(seen__gt=0).defer("pool__state", "pool__looked", "pool__queue")
    histories = [list(history) for _, history in groupby(rows, attrgetter("pool_id"))]
    if not (shown := histories[:MOST_CHARTED]):
        return draw_nothing(figure, f"No photo has been judged{results.yet}.")
    lines = len(shown) * len(COLOURS) // columns
    figure.set_size_inches(width, 2.4 * lines + 0.4)
    pairs = figure.subplots(lines, columns, squeeze=False).reshape(len(shown), -1)
    for history, pair in zip(shown, pairs, strict=True):
        for axes, name in zip(pair, COLOURS, strict=True):
            draw_panel(axes, history, name)
            category = label(history[0].pool.category.name, 30, 1)
            axes.set_title(f"{name.capitalize()}: {category}", loc="left", size=10)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    if histories[MOST_CHARTED:]:
        footnote(figure, f"The first {MOST_CHARTED} of {len(histories):,} categories.")
    return None


CHART = Chart("chart", "Precision and recall, with intervals and targets, by photos seen.", draw)
