"""From the audits to bounds on the precision and recall of the labels as a whole."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import pdtrik

from evaluation.stats.learning.records import Flags, Interval
from pipeline.vision.deep.arrays import Array


class Side(NamedTuple):
    """The photos that are rejected, or those that are accepted. Arrays cover the pool."""

    members: Flags
    unseen: Flags  # on either side
    wrong: Array  # the chance that this side is the wrong one for a photo; 0 if it is gone
    risk: float  # that the bound fails

    @property
    def guessed(self) -> Flags:
        return self.members & self.unseen

    def room(self, evidence: Array) -> float:
        """What the evidence of the mistakes among the model's labels must sum to less than."""
        found = self.wrong[~self.unseen] @ evidence[~self.unseen]
        # An audit photo that has lost its answer may be a mistake, on whichever side it is now.
        return -math.log(self.risk) - found - evidence[self.unseen].clip(max=0).sum()

    def most_by_model(self, evidence: Array) -> int:
        """At worst, the mistakes are the photos with the least evidence."""
        sums = np.sort(evidence[self.guessed].clip(0)).cumsum()
        return int(np.searchsorted(sums, max(self.room(evidence), 0), side="right"))

    def most_by_people(self) -> int:
        """A Poisson quantile, from how likely each consensus is to be wrong."""
        answered = self.members & ~self.unseen
        expected = self.wrong[answered].sum()
        most = math.ceil(pdtrik(1 - self.risk, expected)) if expected > self.risk else 0
        return min(most, int(answered.sum()))

    def most(self, evidence: Array) -> int:
        return self.most_by_model(evidence) + self.most_by_people()

    def expected(self) -> float:
        return float(self.wrong[self.members].sum())


def intervals(
    rejected: Side, accepted: Side, misses: int, intruders: int
) -> tuple[Interval, Interval]:
    """Precision and recall, given the most mistakes on each side. Only their low ends are proven."""
    count = int(accepted.members.sum())
    low = quality(count, misses, intruders)
    likely = quality(count, min(rejected.expected(), misses), min(accepted.expected(), intruders))
    return Interval(likely[0], low[0], 1.0), Interval(likely[1], low[1], 1.0)


def quality(accepted: int, misses: float, intruders: float) -> tuple[float, float]:
    """Precision is 1 when nothing is accepted, and recall is 1 when nothing is missed."""
    right = accepted - intruders
    return right / accepted if accepted else 1.0, right / (right + misses) if misses else 1.0
