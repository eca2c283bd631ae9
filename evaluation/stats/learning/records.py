"""What goes into a step of learning, and what comes out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, Rows

State = dict[str, Any]  # plain JSON; {} at the start
Flags = NDArray[np.bool_]


class Targets(NamedTuple):
    """What the final labels must reach: people's and the model's together."""

    precision: float = 0.95
    recall: float = 0.90
    confidence: float = 0.90  # that both hold

    def are_met_by(self, precision: "Interval", recall: "Interval") -> bool:
        return precision.low >= self.precision and recall.low >= self.recall


class Answers(NamedTuple):
    """All that people have decided so far, in any order. Photos are rows of the pool."""

    rows: Rows
    belongs: Flags
    confidence: Array  # of each answer, from 0.5 to 1; 1 for an admin's or a lone rater's
    final: Flags  # it can get no more votes
    split: Flags  # its votes differ
    gone: Rows  # erased or withdrawn: these are neither asked nor counted
    suggested: Rows = np.zeros(0, np.intp)  # in raters' hands with a tick: not for the audit


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Step(NamedTuple):
    chance: Array  # (pool,) that each photo belongs, by the model
    label: Flags  # (pool,) people's answer, unless the model breaks its split vote; else a guess
    ask: Rows  # the photos to send, in order; it replaces the last step's
    audit: Flags  # for each of `ask`
    suggest: Flags  # for each of `ask`: it may arrive ticked. Never an audit photo
    recheck: Rows  # answered photos that should get another vote
    audited: int  # how many of the answers are to audit photos
    precision: Interval
    recall: Interval
    done: bool
    state: State
