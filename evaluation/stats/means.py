"""One estimator for clicks, ratings and choices: weighted means of votes between 0 and 1.

A mean would come out otherwise with other units (categories or prompts; within one, photos) and
with other raters. As in two-way clustering [1]_, the first is measured by how the units differ,
and the second by how one rater's votes on different units go together. Both are kept as
covariances between the methods, so that any difference follows. docs/statistics.md says more.

References
----------
.. [1] Cameron, Gelbach and Miller, "Robust Inference with Multiway Clustering", JBES 29(2), 2011.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.clicks import Floats, Indices
from evaluation.stats.intervals import (
    DOUBT,
    Caveat,
    Estimate,
    Spread,
    combined,
    difference_interval,
    share_interval,
)

SIGNS = np.array([1, -1])
HIDDEN_TASTE = 0.7  # set by simulation, to keep false positives near 5% with 2 to 5 raters
SOLE_RATER = 0.9  # with this much of the weight, a rater has nobody to be compared with


@dataclass(frozen=True)
class Votes:
    """(V,) arrays of what each vote says, from 0 to 1, and of whose vote it is and on what.

    `unit` gives each item's unit. Without it, the items are the units.
    """

    value: Floats
    rater: Indices
    item: Indices
    items: int
    unit: Indices | None = None

    @cached_property
    def count(self) -> Indices:
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def total(self) -> Floats:
        return np.bincount(self.item, self.value, self.items).astype(float)

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """Each vote's cell, which is one rater's votes on one unit; and each cell's rater."""
        if self.unit is None:
            return np.arange(len(self.item)), self.rater
        raters = int(self.rater.max()) + 1
        key = self.unit[self.item].astype(np.int64) * raters + self.rater
        # Votes come a page at a time, so there are far fewer runs to sort than votes.
        starts = np.flatnonzero(np.diff(key, prepend=-1))
        keys, cell = np.unique(key[starts], return_inverse=True)
        return cell.repeat(np.diff(starts, append=len(key))), keys % raters


class Means:
    """M methods' means. `weight` (I, M) is that of one vote on an item; a method's add up to 1."""

    def __init__(self, votes: Votes, weight: Floats) -> None:
        self.votes, self.weight = votes, weight
        self.values = (votes.total @ weight).round(13)  # or a half could come out as 0.4999…
        self._item_shares = votes.count[:, None] * weight

    def mean(self, method: int) -> Estimate:
        value, (spread, caveat) = float(self.values[method]), self._spread([method])
        items = int(np.count_nonzero(self._item_shares[:, method]))
        estimate = share_interval(value, items, spread) if spread else Estimate(value)
        return replace(estimate, caveat=caveat)

    def difference(self, method: int, baseline: int) -> Estimate:
        first, second = self.values[[method, baseline]].tolist()
        spread, caveat = self._spread([method, baseline])
        if not spread:
            return Estimate(first - second, caveat=caveat)
        estimate = difference_interval(first, second, spread)
        return replace(estimate, caveat=caveat, raters=self._fewest_raters([method, baseline]))

    def raters(self, method: int) -> int:
        return int(np.count_nonzero(self._rater_shares[:, method]))

    def _spread(self, methods: list[int]) -> tuple[Spread | None, Caveat | None]:
        """Of one method's mean, or of the first of two minus the second."""
        if (self._distinct[methods, methods] < 1e-9).any():
            return None, Caveat.ONE_PHOTO
        by_unit = self._unit_spread(methods)
        sole = self._rater_shares[:, methods] >= SOLE_RATER
        if sole.all(axis=1).any():
            return by_unit, Caveat.ONE_RATER
        if sole.any():  # of one method only, so their leniency would pass for its lead
            return None, Caveat.FEW_RATERS
        return combined(by_unit, self._rater_spread(methods, by_unit.variance)), None

    def _unit_spread(self, methods: list[int]) -> Spread:
        # The design sets the degrees of freedom, so they cannot fall by chance.
        shares = self._item_shares[:, methods]
        sizes = self._by_unit(np.square(shares @ SIGNS[: len(methods)])[:, None])
        units = sizes.sum() ** 2 / np.square(sizes).sum() if sizes.any() else len(sizes)
        fitted = len(methods) if self.votes.unit is None else 1
        spread = Spread(_variance(self._between_units, methods), max(1, float(units) - fitted))
        least = (
            # Units can agree by luck, but the margin is at least what their photos imply.
            _variance(self._within_units, methods) * (1.96 / spread.critical) ** 2,
            # Votes that all agree still leave the doubt of one vote, or of a very few photos.
            float(self.weight[:, methods].max()) ** 2,
            DOUBT / float(np.count_nonzero(shares, axis=0).min()) ** 3,
        )
        return replace(spread, variance=max(spread.variance, *least))

    def _fewest_raters(self, methods: list[int]) -> float:
        return float(1 / np.square(self._rater_shares[:, methods]).sum(axis=0).max())

    def _rater_spread(self, methods: list[int], by_unit: float) -> Spread:
        freedom = max(1, self._fewest_raters(methods) - 1)
        in_all, taste = (_variance(each, methods) for each in self._between_raters)
        noise = max(0, in_all - taste)
        # The fewer the raters and the noisier their votes, the more taste can pass for noise.
        hidden = noise * min(1, HIDDEN_TASTE / freedom * min(noise / by_unit, 1.5))
        return Spread(max(0, in_all - noise + hidden), freedom)

    def _by_unit(self, of_items: Floats) -> Floats:
        return of_items if self.votes.unit is None else totals(self.votes.unit, of_items)

    @cached_property
    def _distinct(self) -> Floats:
        """The share of weight on pairs of different units, which makes a covariance unbiased."""
        shares = self._by_unit(self._item_shares)
        return np.maximum(1 - shares.T @ shares, 1e-12)

    @cached_property
    def _between_units(self) -> Floats:
        expected = self._item_shares * self.values
        errors = self._by_unit(self.votes.total[:, None] * self.weight - expected)
        return errors.T @ errors / self._distinct

    @cached_property
    def _within_units(self) -> Floats:
        if (unit := self.votes.unit) is None:
            return np.zeros_like(self._distinct)
        sums, shares = self.votes.total[:, None] * self.weight, self._item_shares
        errors = sums - shares * (totals(unit, sums) / totals(unit, shares).clip(1e-12))[unit]
        return errors.T @ errors

    def _sums(self, group: Indices, of_items: Floats, of_votes: Floats | None = None) -> Floats:
        """(groups, M) sums over votes of a figure for the item and method, times the vote's."""
        from scipy.sparse import coo_array

        shape = (int(group.max(initial=-1)) + 1, self.votes.items)
        if not of_items.any():
            return np.zeros((shape[0], of_items.shape[1]))
        figures = np.ones(len(group)) if of_votes is None else of_votes
        return np.asarray(coo_array((figures, (group, self.votes.item)), shape) @ of_items)

    @cached_property
    def _rater_shares(self) -> Floats:
        return self._sums(self.votes.rater, self.weight)

    @cached_property
    def _between_raters(self) -> tuple[Floats, Floats]:
        """How the raters differ in all, and the part of that which holds from unit to unit.

        A vote is measured from its item's mean or, if it is the only one, from its method's. The
        rater had a part in that mean, and `gain` makes up for it as a jackknife would.
        """
        votes, shares, (cell, rater) = self.votes, self._rater_shares, self.votes.cells
        others = np.where(votes.count > 1, 1 / votes.count.clip(1), 0)
        alone = self.weight * (votes.count == 1)[:, None]
        errors = self._sums(cell, self.weight, votes.value - (votes.total * others)[votes.item])
        errors -= self._sums(cell, alone * self.values)
        lone = self._sums(votes.rater, alone)
        own = self._sums(votes.rater, self.weight * others[:, None]) + lone * shares
        gain = shares / (shares - own).clip(1e-12) * np.sqrt((1 - (shares**2).sum(0)).clip(0))
        whole = totals(rater, errors) * gain
        errors *= (gain * np.sqrt((1 - lone**2 / shares.clip(1e-12)).clip(0))).take(rater, axis=0)
        return whole.T @ whole, (whole.T @ whole - errors.T @ errors) / self._distinct


def _variance(covariances: Floats, methods: list[int]) -> float:
    signs = SIGNS[: len(methods)]
    return float(signs @ covariances[methods][:, methods] @ signs)


def totals(group: Indices, rows: NDArray[Any]) -> Floats:
    """Add up the rows of each group."""
    sums = np.zeros((int(group.max(initial=-1)) + 1, rows.shape[1]), order="F")
    for at, column in enumerate(rows.T):
        sums[:, at] = np.bincount(group, column)
    return sums
