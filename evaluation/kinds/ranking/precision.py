"""Precision at k: the share of votes that call a ranking's first k photos typical."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.kinds.grid.findings import comparisons
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Arm
from evaluation.results.findings import Comparison, percent_in_words, verdict
from evaluation.stats.rates import Rates, Score
from pipeline.names import ALL_CATEGORIES

CUTOFFS = (10, 20, 30, 40, 50, 100)
BAND_EDGES = (0.5, 0.7, 0.9)
BANDS = ("below 0.5", "0.5 to 0.7", "0.7 to 0.9", "0.9 and above")


@dataclass(frozen=True)
class Scope:
    """One category, by its index; or a group's categories; or, with neither, all of them."""

    title: str = "All categories"
    group: str = ""
    category: int | None = None


class Precision:
    """A ranking that ends before k has no precision at k, and is left out of the means there."""

    def __init__(self, results: GridResults) -> None:
        self.results, self.arms = results, results.arms
        self._groups = np.array([category.group for category in results.categories], dtype=object)
        self._lengths = np.zeros((len(results.categories), len(self.arms)), dtype=int)
        np.maximum.at(self._lengths, results.category, results.rank)
        self._rates: dict[tuple[str, int], Rates] = {}

    @cached_property
    def cutoffs(self) -> list[int]:
        """The paper's cut-offs as far as the rankings go, with the length of any that is short."""
        lengths = self._lengths[self._lengths > 0].tolist()
        ends = {min(*lengths, CUTOFFS[0]), max(lengths)}
        return sorted({*ends, *(k for k in CUTOFFS if k <= max(lengths))})

    @property
    def main(self) -> int:
        """The cut-off of the headline and the distribution: 10, unless no ranking is that long."""
        return min(CUTOFFS[0], self.cutoffs[-1])

    @cached_property
    def summaries(self) -> list[Scope]:
        return [Scope(), *(Scope(group, group) for group in sorted(set(self._groups) - {""}))]

    @cached_property
    def categories(self) -> list[Scope]:
        return [Scope(one.name, one.group, at) for at, one in enumerate(self.results.categories)]

    def names(self, scope: Scope) -> tuple[str | None, str]:
        """A scope's group and category, as tables name them."""
        if scope.category is None:
            return scope.group or ALL_CATEGORIES, ALL_CATEGORIES
        return scope.group or None, scope.title

    def curve(self, scope: Scope, arm: Arm) -> dict[int, Score]:
        """An arm's precision at each cut-off where it has votes."""
        method = self.arms.index(arm)
        found = {k: self._at(scope, k).score(method, scope.category) for k in self.cutoffs}
        return {k: score for k, score in found.items() if score}

    def table(self, scope: Scope) -> list[tuple[Arm, list[Score | None]]]:
        """A row for each arm, and a cell for each cut-off."""
        return [(arm, list(map(self.curve(scope, arm).get, self.cutoffs))) for arm in self.arms]

    def compare(self, scope: Scope, k: int) -> list[Comparison]:
        return comparisons(self._at(scope, k), self.arms, scope.category)

    def per_category(self, scope: Scope, arm: Arm, k: int) -> list[float]:
        """The precisions that a summary's figure is the mean of."""
        members = (one for one in self.categories if scope.group in ("", one.group))
        scores = (self._at(one, k).score(self.arms.index(arm), one.category) for one in members)
        return [score.rate.value for score in scores if score]

    def distribution(self, scope: Scope, arm: Arm) -> list[int]:
        """How many categories fall in each of `BANDS`, which include their lower ends."""
        bands = [
            bisect_right(BAND_EDGES, value) for value in self.per_category(scope, arm, self.main)
        ]
        return [bands.count(band) for band in range(len(BANDS))]

    def headline(self) -> str:
        measure = f"precision at {self.main}"
        found = {arm: self.curve(Scope(), arm).get(self.main) for arm in self.arms}
        scored = {arm: score for arm, score in found.items() if score}
        if not scored:
            return f"There are no votes yet to give the {measure}."
        if len(scored) > 1:
            return verdict(self.compare(Scope(), self.main), measure)
        arm, score = scored.popitem()
        return f"“{arm}” has a {measure} of {percent_in_words(score.rate)}."

    def _at(self, scope: Scope, k: int) -> Rates:
        group, results = scope.group if scope.category is None else "", self.results
        if (group, k) not in self._rates:
            counts = (self._lengths >= k) & ((self._groups == group) | (not group))[:, None]
            top = results.picked & (results.rank <= k) & counts[results.category]
            self._rates[group, k] = Rates(results.clicks, top)
        return self._rates[group, k]
