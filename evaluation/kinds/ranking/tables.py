"""The tables of a ranking study."""

from dataclasses import replace

from evaluation.kinds.grid import tables as grid_tables
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.grid.tables import note
from evaluation.kinds.ranking.precision import BANDS, Precision
from evaluation.results.outputs import Table
from evaluation.results.tables import INTERVAL, NOTE, Rows, cells

GROUP = "The group's name; (all) for all categories together, empty for a category in no group."
SCOPE = {"group": GROUP, "category": "The category's name, or (all) for the group's mean."}
METHOD = "The method's name."
WHOLE_RANKINGS = "This is over whole rankings; the planned test is in precision-comparisons."
K = "How many photos from the top of the ranking."


def precision_rows(results: GridResults) -> Rows:
    precision = Precision(results)
    for scope in [*precision.summaries, *precision.categories]:
        for arm in results.arms:
            for k, score in precision.curve(scope, arm).items():
                counts = (score.images, score.raters)
                yield (
                    *precision.names(scope),
                    arm.label,
                    k,
                    *cells(score.rate),
                    *counts,
                    note(precision.at(scope, k), scope.category, score.rate),
                )


def comparison_rows(results: GridResults) -> Rows:
    precision = Precision(results)
    for scope in [*precision.summaries, *precision.categories]:
        for k in precision.cutoffs:
            is_main = scope is precision.summaries[0] and k == precision.main
            for found in precision.compare(scope, k):
                names = (*precision.names(scope), found.method.label, found.baseline.label)
                yield (
                    *names,
                    k,
                    *cells(found.difference),
                    found.p,
                    int(not is_main),
                    note(precision.at(scope, k), scope.category, found.difference, is_test=True),
                )


def whole_ranking_rows(results: GridResults) -> Rows:
    """The table that rating studies have, which a reader must not take for the verdict's."""
    for *row, remark in grid_tables.comparison_rows(results):
        yield *row, f"{remark or ''} {WHOLE_RANKINGS}".strip()


def distribution_rows(results: GridResults) -> Rows:
    precision = Precision(results)
    for scope in precision.summaries:
        group, _ = precision.names(scope)
        for arm in results.arms:
            counts = precision.distribution(scope, arm)
            if not any(counts):
                continue
            for band, count in zip(BANDS, counts, strict=True):
                yield group, arm.label, precision.main, band, count, count / sum(counts)


PRECISION = Table(
    "precision",
    "Each method's precision at each cut-off: overall, in each group and in each category.",
    {
        **SCOPE,
        "method": METHOD,
        "k": f"{K} A ranking that is shorter has no row, and its category is in no mean.",
        "precision": "The share of votes on those photos that call them typical. For (all), the "
        "mean of the categories' precisions.",
        **INTERVAL,
        "images": "How many of those photos have votes.",
        "raters": "How many raters saw any of them.",
        "note": NOTE,
    },
    precision_rows,
)
COMPARISONS = Table(
    "precision-comparisons",
    "The difference in precision between each pair of methods, at each cut-off.",
    {
        **SCOPE,
        "method": METHOD,
        "baseline": "The method that it is compared with.",
        "k": K,
        "difference": "The method's precision minus the baseline's.",
        **INTERVAL,
        "p": "Two-sided p-value. For (all), corrected by Holm's method over the pairs of methods.",
        "exploratory": "0 for the planned test, over all categories; otherwise 1.",
        "note": NOTE,
    },
    comparison_rows,
)
DISTRIBUTION = Table(
    "distribution",
    "How many categories reach each band of precision.",
    {
        "group": "The group's name, or (all) for all categories together.",
        "method": METHOD,
        "k": f"{K} It is 10, unless a ranking is shorter.",
        "band": "A range of precision, which includes its lower end.",
        "categories": "How many categories fall in it.",
        "share": "That count, divided by the number of categories in the mean.",
    },
    distribution_rows,
)


WHOLE_COMPARISONS = replace(grid_tables.COMPARISONS, rows=whole_ranking_rows)
