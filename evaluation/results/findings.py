"""Comparisons between methods, and the sentence that sums them up."""

from dataclasses import dataclass, replace

from evaluation.models import Arm
from evaluation.results.loading import Results
from evaluation.stats.intervals import LEVEL, Estimate
from pipeline.names import ALL_CATEGORIES


@dataclass(frozen=True)
class Comparison:
    """A method's figure minus a baseline's. `p` is corrected only over all categories."""

    method: Arm
    baseline: Arm
    difference: Estimate
    p: float | None

    @property
    def clear(self) -> bool:
        return self.p is not None and self.p < LEVEL

    @property
    def wins(self) -> bool:
        return self.clear and self.difference.value > 0

    def reversed(self) -> "Comparison":
        old = self.difference
        low, high = (None if end is None else -end for end in (old.high, old.low))
        difference = replace(old, value=-old.value, low=low, high=high)
        return Comparison(self.baseline, self.method, difference, self.p)


def scopes(results: Results) -> list[tuple[int | None, str]]:
    """All categories together, then each one: its index and its name in tables."""
    return [(None, ALL_CATEGORIES), *enumerate(category.name for category in results.categories)]


def closest(compared: list[Comparison]) -> Comparison:
    """The leader against the rival that is hardest to rule out."""
    both_ways = [*compared, *(comparison.reversed() for comparison in compared)]
    both_ways.sort(key=lambda comparison: comparison.difference.value)
    # The leader is the method whose narrowest margin is the widest.
    leader = list(dict.fromkeys(comparison.method for comparison in both_ways))[-1]
    return min((each for each in both_ways if each.method == leader), key=lambda each: each.wins)


def verdict(compared: list[Comparison], measure: str) -> str:
    """Say which method leads in `measure`, or that the votes cannot tell."""
    if not compared:
        return "The methods cannot be compared, since no category has votes for two of them."
    top = closest(compared)
    leader, rival, gap = top.method, top.baseline, points_in_words(top.difference)
    if top.wins:
        return f"“{leader}” leads: its {measure} is above that of “{rival}” by {gap}."
    if top.p is None:
        gap += ", and an interval needs at least two raters and two photos for each method"
    elif top.p >= LEVEL > (top.difference.p or 0):
        gap += f", which could be chance among {len(compared)} comparisons"
    state = "the first is ahead" if top.difference.value >= 0.0005 else "they differ"
    return (
        f"The data cannot tell yet whether “{leader}” or “{rival}” is better: "
        f"{state} in {measure} by {gap}."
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
