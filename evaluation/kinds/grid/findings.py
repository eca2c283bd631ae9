"""Click rates and their differences by method, and what they come to."""

from itertools import combinations

from evaluation.kinds.grid.results import GridResults
from evaluation.models import Arm
from evaluation.results.findings import (
    Comparison,
    closest,
    percent_in_words,
    points_in_words,
    verdict,
)
from evaluation.stats.intervals import holm
from evaluation.stats.rates import Rates, Score
from pipeline.wording import counted

FEW_CATEGORIES = 4


def scores(results: GridResults, category: int | None = None) -> list[tuple[Arm, Score]]:
    found = ((arm, results.rates.score(at, category)) for at, arm in enumerate(results.arms))
    return [(arm, score) for arm, score in found if score]


def comparisons(rates: Rates, arms: list[Arm], category: int | None = None) -> list[Comparison]:
    pairs = [
        (arms[method], arms[baseline], difference)
        for method, baseline in combinations(range(len(arms)), 2)
        if (difference := rates.difference(method, baseline, category))
    ]
    p_values = [difference.p for _, _, difference in pairs]
    corrected = holm(p_values) if category is None else p_values
    return [Comparison(*pair, p) for pair, p in zip(pairs, corrected, strict=True)]


def without_method(results: GridResults) -> str:
    """A sentence on the votes that the scores leave out, if there are scores and such votes."""
    votes = int(results.clicks.shown[~results.picked.any(axis=1)].sum())
    if not votes or not results.arms:
        return ""
    return f"The scores leave out {counted(votes, 'vote')} on photos with no method."


def headline(results: GridResults) -> str:
    if not len(results.clicks.clicked):
        return "There are no votes to count yet."
    scored = scores(results)
    if not scored:
        return "These votes name no method, so there is nothing to compare."
    if len(scored) == 1:
        arm, score = scored[0]
        return f"Only “{arm}” has votes: its click rate is {percent_in_words(score.rate)}."
    compared = comparisons(results.rates, results.arms)
    return leads_in_a_few(results, compared) or verdict(compared, "click rate")


def leads_in_a_few(results: GridResults, compared: list[Comparison]) -> str:
    """With few categories, a method can win clearly in each and still be unproven beyond them."""
    categories = list(results.clicks.by_category)
    if not compared or not 1 < len(categories) <= FEW_CATEGORIES or (top := closest(compared)).wins:
        return ""
    for category in categories:
        within = comparisons(results.rates, results.arms, category)
        if not within or not (local := closest(within)).wins or local.method != top.method:
            return ""
    return (
        f"“{top.method}” leads in each of these {len(categories)} categories, but they are too few "
        f"to tell whether it would in others: overall, its click rate is above that of "
        f"“{top.baseline}” by {points_in_words(top.difference)}."
    )
