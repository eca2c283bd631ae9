"""Scores and comparisons by name, and the sentence that sums them up."""

from dataclasses import dataclass, replace
from itertools import combinations

from evaluation.models import Arm
from evaluation.results.loading import Results
from evaluation.stats.intervals import LEVEL, Estimate, holm
from evaluation.stats.rates import Rates, Score
from pipeline.models.photos import ALL_CATEGORIES


@dataclass(frozen=True)
class Comparison:
    """A method's rate minus a baseline's. `p` is corrected over all categories, not within one."""

    method: Arm
    baseline: Arm
    difference: Estimate
    p: float | None

    @property
    def clear(self) -> bool:
        return self.p is not None and self.p < LEVEL

    def reversed(self) -> "Comparison":
        old = self.difference
        low, high = (None if end is None else -end for end in (old.high, old.low))
        difference = replace(old, value=-old.value, low=low, high=high)
        return Comparison(self.baseline, self.method, difference, self.p)


def scopes(results: Results) -> list[tuple[int | None, str]]:
    """All categories together, then each one: its index and its name in tables."""
    return [(None, ALL_CATEGORIES), *enumerate(category.name for category in results.categories)]


def scores(results: Results, category: int | None = None) -> list[tuple[Arm, Score]]:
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


def headline(results: Results) -> str:
    if not len(results.clicks.clicked):
        return "There are no votes to count yet."
    scored = scores(results)
    if not scored:
        return "These votes name no method, so there is nothing to compare."
    if len(scored) == 1:
        arm, score = scored[0]
        return f"Only “{arm}” has votes: its click rate is {percent_in_words(score.rate)}."
    return verdict(comparisons(results.rates, results.arms), "click rate")


def verdict(compared: list[Comparison], measure: str) -> str:
    """Say which method leads in `measure`, or that the votes cannot tell."""
    if not compared:
        return "The methods cannot be compared, since no category has votes for two of them."
    both_ways = [*compared, *(comparison.reversed() for comparison in compared)]
    both_ways.sort(key=lambda comparison: comparison.difference.value)
    # The leader is the method whose narrowest margin is the widest.
    leader = list(dict.fromkeys(comparison.method for comparison in both_ways))[-1]
    margins = [comparison for comparison in both_ways if comparison.method == leader]
    doubtful = [margin for margin in margins if not margin.clear or margin.difference.value < 0]
    nearest = (doubtful or margins)[0]
    rival, gap = nearest.baseline, points_in_words(nearest.difference)
    if not doubtful:
        return f"“{leader}” leads: its {measure} is above that of “{rival}” by {gap}."
    if nearest.p is None:
        gap += ", and an interval needs at least two raters and two photos for each method"
    elif (nearest.difference.p or 0) < LEVEL:
        gap += f", which could be chance among {len(compared)} comparisons"
    return (
        f"The data cannot tell yet whether “{leader}” or “{rival}” is better: "
        f"they differ in {measure} by {gap}."
    )


def points(share: float) -> str:
    """A share in hundredths, with a true minus sign."""
    return f"{100 * share:z.1f}".replace("-", "−")


def points_in_words(estimate: Estimate) -> str:
    return f"{points(estimate.value)} percentage points{_interval(estimate, '')}"


def percent_in_words(estimate: Estimate) -> str:
    return f"{points(estimate.value)}%{_interval(estimate, '%')}"


def p_in_words(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _interval(estimate: Estimate, unit: str) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f" (95% interval {points(estimate.low)}{unit} to {points(estimate.high)}{unit})"
