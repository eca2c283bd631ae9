"""From the audits to bounds on the precision and recall of the labels as a whole."""

import math
from typing import NamedTuple

from scipy.special import pdtrik

from evaluation.stats.learning.audit import Audit
from evaluation.stats.learning.records import Flags, Interval
from pipeline.vision.deep.arrays import Array

LEEWAY = 1.3  # no audit checks people's mistakes, so their expected number may be this far out


class Side(NamedTuple):
    """The photos that are rejected, or those that are accepted. Arrays cover the pool."""

    members: Flags
    answered: Flags  # on either side
    wrong: Array  # the chance that this side is the wrong one for a photo
    evidence: Array  # the same, as an audit must count it
    risk: float  # that its bound fails

    @property
    def guessed(self) -> Flags:
        return self.members & ~self.answered


class Mistakes(NamedTuple):
    """On one side, the model's and people's together."""

    fewest: int
    likely: float
    most: int
    by_people: float  # of the likely ones


def mistakes(side: Side, audit: Audit) -> Mistakes:
    answered, guessed = side.members & side.answered, int(side.guessed.sum())
    by_people = float(side.wrong[answered].sum())
    fewest = poisson_quantile(side.risk, by_people / LEEWAY)
    most = min(poisson_quantile(1 - side.risk, by_people * LEEWAY), int(answered.sum()))
    if not guessed:
        return Mistakes(fewest, by_people, most, by_people)

    count = audit.remaining(side.answered, side.evidence, side.guessed)
    low, high = (min(end, guessed) for end in count.ends(side.risk))
    high = max(high, 1)  # no sample shows that there is none
    by_model = min(max(side.wrong[side.guessed].sum(), low), high)
    # Independent margins add as squares.
    likely, margin = by_people + by_model, math.hypot(max(most - by_people, 0), high - by_model)
    most = min(round(likely + margin), int(side.members.sum()))
    return Mistakes(fewest + low, likely, most, by_people)


def poisson_quantile(share: float, mean: float) -> int:
    return math.ceil(pdtrik(share, mean)) if math.exp(-mean) < share else 0


def intervals(accepted: int, misses: Mistakes, intruders: Mistakes) -> tuple[Interval, Interval]:
    """Precision and recall."""
    likely = quality(accepted, misses.likely, intruders.likely)
    low = quality(accepted, misses.most, intruders.most)
    high = quality(accepted, misses.fewest, intruders.fewest)
    precision, recall = (
        Interval(float(min(max(value, a), b)), float(a), float(b))
        for value, a, b in zip(likely, low, high, strict=True)
    )
    return precision, recall


def quality(accepted: int, misses: float, intruders: float) -> tuple[float, float]:
    """Precision is 1 when nothing is accepted, and recall is 1 when nothing is missed."""
    right = accepted - intruders
    return right / accepted if accepted else 1.0, right / (right + misses) if misses else 1.0
