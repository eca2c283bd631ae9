"""Comparisons between methods, and the sentence that sums them up."""

from dataclasses import dataclass

from evaluation.models import Arm
from evaluation.results.figures import points_in_words
from evaluation.results.loading import Results
from evaluation.stats.intervals import LEVEL, Estimate
from pipeline.names import ALL_CATEGORIES

WATCHED = "Intervals and p-values allow for stopping at any time."


@dataclass(frozen=True)
class Verdict:
    sentence: str
    has_leader: bool = False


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
        return Comparison(self.baseline, self.method, self.difference.negated(), self.p)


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


def verdict(compared: list[Comparison], measure: str, yet: str) -> Verdict:
    """Say which method leads in `measure`, or that the votes cannot tell."""
    top = closest(compared)
    if top.wins:
        return Verdict(f"“{top.method}” leads: {gap_in_words(top, compared, measure)}.", True)
    pair = as_listed(top, compared)
    gap = points_in_words(pair.difference) + doubt_in_words(pair, len(compared))
    return Verdict(
        f"The data cannot tell{yet} whether “{pair.method}” or “{pair.baseline}” is better: "
        f"in {measure}, the first minus the second is {gap}."
    )


def doubt_in_words(pair: Comparison, comparisons: int) -> str:
    """Why a difference is not clear, where its interval does not show that."""
    if pair.p is None:
        return f", and an interval {pair.difference.caveat}"
    if pair.p >= LEVEL > (pair.difference.p or 0):
        return f", which could be chance among {comparisons:,} comparisons"
    return ""


def as_listed(top: Comparison, compared: list[Comparison]) -> Comparison:
    return top if top in compared else top.reversed()


def gap_in_words(top: Comparison, compared: list[Comparison], measure: str) -> str:
    """The leader's margin, with the sign that it has in tables and charts."""
    listed = as_listed(top, compared)
    gap = points_in_words(listed.difference)
    if listed.wins:
        return f"its {measure} is above that of “{listed.baseline}” by {gap}"
    return f"in {measure}, “{listed.method}” minus “{listed.baseline}” is {gap}"
