"""Precision at k: the share of votes that call a ranking's first k photos typical."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.kinds.grid.findings import Findings
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Arm
from evaluation.results.findings import Comparison
from evaluation.stats.rates import Rates, Score
from pipeline.names import ALL_CATEGORIES, sort_key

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
    """A ranking that ends before k has no precision at k, so its category is in no mean there."""

    def __init__(self, results: GridResults) -> None:
        self.results, self.arms = results, results.arms
        self._groups = np.array([category.group for category in results.categories], dtype=object)
        self._lengths = np.zeros((len(results.categories), len(self.arms)), dtype=int)
        np.maximum.at(self._lengths, results.category, results.rank)
        self._findings: dict[tuple[str, int], Findings] = {}

    @cached_property
    def depths(self) -> tuple[int, int]:
        """The lengths of the shortest ranking and of the longest."""
        lengths = self._lengths[self._lengths > 0]
        return int(lengths.min()), int(lengths.max())

    @cached_property
    def cutoffs(self) -> list[int]:
        """The paper's cut-offs as far as the rankings go, and the planned one."""
        longest = self.depths[1]
        return sorted({self.main, longest, *(k for k in CUTOFFS if k <= longest)})

    @property
    def main(self) -> int:
        """The cut-off of the verdict and the distribution: 10, or as deep as all rankings reach."""
        return min(CUTOFFS[0], self.depths[0])

    @property
    def why_short(self) -> str:
        if self.main >= min(CUTOFFS[0], self.depths[1]):
            return ""
        category, arm = np.argwhere(self._lengths == self.main)[0]
        where = f"“{self.arms[arm]}” in “{self.results.categories[category]}”"
        return (
            f"Rankings are compared as deep as all reach, and that of {where} ends at {self.main}."
        )

    @property
    def overall(self) -> Findings:
        return self.at(Scope(), self.main)

    @cached_property
    def summaries(self) -> list[Scope]:
        groups = sorted(set(self._groups) - {""}, key=sort_key)
        return [Scope(), *(Scope(group, group) for group in groups)]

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
        found = {k: self.at(scope, k).rates.score(method, scope.category) for k in self.cutoffs}
        return {k: score for k, score in found.items() if score}

    def table(self, scope: Scope) -> list[tuple[Arm, list[Score | None]]]:
        """A row for each arm, and a cell for each cut-off."""
        return [(arm, list(map(self.curve(scope, arm).get, self.cutoffs))) for arm in self.arms]

    def compare(self, scope: Scope, k: int) -> list[Comparison]:
        return self.at(scope, k).comparisons(scope.category)

    def per_category(self, scope: Scope, arm: Arm, k: int) -> list[float]:
        """The precisions that a summary's figure is the mean of."""
        rates, method = self.at(scope, k).rates, self.arms.index(arm)
        used = rates.overall[:, method]
        return (rates.chosen[used, method] / rates.votes[used, method]).tolist()

    def distribution(self, scope: Scope, arm: Arm) -> list[int]:
        """How many categories fall in each of `BANDS`, which include their lower ends."""
        bands = [
            bisect_right(BAND_EDGES, value) for value in self.per_category(scope, arm, self.main)
        ]
        return [bands.count(band) for band in range(len(BANDS))]

    def at(self, scope: Scope, k: int) -> Findings:
        group, results = scope.group if scope.category is None else "", self.results
        if (group, k) not in self._findings:
            counts = (self._lengths >= k) & ((self._groups == group) | (not group))[:, None]
            top = results.picked & (results.rank <= k) & counts[results.category]
            rates = Rates(results.clicks, top)
            self._findings[group, k] = Findings(results, rates, f"precision at {k}")
        return self._findings[group, k]
