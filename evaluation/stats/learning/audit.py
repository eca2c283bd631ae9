"""A random audit of the model's labels on one side: the photos that it rejects, or accepts.

Its mistakes are taken to be of two kinds, in unknown numbers. *Suspected* ones fall on photos in
proportion to the model's doubt. *Blind* ones fall on any photo alike, whatever the model thinks.
Both are Poisson counts, with gamma priors that have no scale, so that nothing is known of them
before the audit. Only audit photos are evidence. docs/statistics.md says where this can fail.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, betaincinv, softmax

from evaluation.stats.learning.records import Flags
from pipeline.vision.deep.arrays import Array, Rows

FLATTENING = 0.8  # the model is too sure of itself far from its threshold
BY_DOUBT = 0.45  # the share of draws that follow the doubt; the others are uniform
SUSPECTED, BLIND = 0.6, 0.4  # each kind's prior, as so many mistakes found
REREADING, MOST_REREADING = 0.15, 5  # see `Count.ends`
# The suspected share of the mistakes, at even quantiles of its prior.
MIXES = betaincinv(SUSPECTED, BLIND, (np.arange(64) + 0.5) / 64)


def doubt_of(wrong: Array) -> Array:
    return (wrong + 1e-12) ** FLATTENING


class Count(NamedTuple):
    """The mistakes that remain: for each of `MIXES`, a negative binomial distribution."""

    found: float  # by the audit; a doubtful consensus counts for a part of one
    coverage: Array  # how many mistakes the audit would have found, for each that remains
    weights: Array

    def ends(self, risk: float) -> tuple[int, int]:
        # The more mistakes are found, the more a bound wanders, and a study stops when it dips.
        risk /= min(1 + REREADING * self.found, MOST_REREADING)
        return self.quantile(risk) if self.found >= 1 else 0, self.quantile(1 - risk)

    def quantile(self, share: float) -> int:
        low, high, odds = -1, 2**40, self.coverage / (1 + self.coverage)
        while high - low > 1:
            middle = (low + high) // 2
            enough = (
                self.weights @ betainc(self.found + SUSPECTED + BLIND, middle + 1, odds) >= share
            )
            low, high = (low, middle) if enough else (middle, high)
        return high


class Audit(NamedTuple):
    """The draws so far, each as the model saw it before anyone had answered."""

    rows: Rows
    doubts: Array

    def remaining(self, answered: Flags, wrong: Array, guessed: Flags) -> Count:
        """Mistakes among `guessed`, given the chance that each photo is wrong for this side."""
        known, now = answered[self.rows], doubt_of(wrong[guessed]).sum()
        suspected = self.doubts[known] / now
        shares = np.outer(MIXES, suspected) + (1 - MIXES[:, None]) / guessed.sum()
        mistakes, coverage = wrong[self.rows[known]], shares.sum(axis=1) + 1e-9
        found = float(mistakes.sum())
        likelihood = np.log(shares) @ mistakes - (found + SUSPECTED + BLIND) * np.log(coverage)
        return Count(found, coverage, softmax(likelihood))

    def draw(
        self, wrong: Array, guessed: Flags, free: Flags, count: int, rng: np.random.Generator
    ) -> Self:
        """Add `count` of the free photos, by weighted sampling without replacement."""
        rows = np.flatnonzero(guessed & free)
        if not (count and len(rows)):
            return self
        doubts, total = doubt_of(wrong[rows]), doubt_of(wrong[guessed]).sum()
        rates = BY_DOUBT * doubts / total + (1 - BY_DOUBT) / guessed.sum()
        first = np.argsort(rng.exponential(size=len(rows)) / rates)[:count]
        return type(self)(np.append(self.rows, rows[first]), np.append(self.doubts, doubts[first]))

    def save(self) -> list[list[float]]:
        return [array.tolist() for array in self]

    @classmethod
    def load(cls, saved: list[list[float]] | None) -> Self:
        rows, doubts = saved or ([], [])
        return cls(np.array(rows, np.intp), np.array(doubts))
