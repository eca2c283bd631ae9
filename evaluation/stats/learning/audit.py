"""A random audit that bounds the mistakes among one side's labels: the rejected, or the accepted.

The audit has a *level*, which only rises. While a photo is unseen and on the audit's side, it is
drawn at a *rate*, above 1, for each unit of level, and its *evidence* keeps up with the level.
When it is drawn, its evidence changes by log(1 - 1 / rate), and then stays. So exp(evidence) is a
martingale of mean 1 for every photo, however the model moves photos and rates between rounds, and
so is the product over the photos for which this side is the wrong label. By Ville's inequality
their evidence never sums to log(1 / risk), except with that risk. Mistakes that have not been found
must fit in what remains of that sum.
"""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.learning.records import Flags, State
from pipeline.vision.deep.arrays import Array, Rows


@dataclass(frozen=True)
class Round:
    """Some draws, made at once, in the order of their levels."""

    members: Flags  # (pool,) the photos that could be drawn
    rows: Rows
    levels: Array
    rates: Array

    def until(self, count: int, evidence: Array) -> Array:
        """The evidence once the first `count` draws have been made."""
        if not count:
            return evidence
        after = np.where(self.members, np.maximum(evidence, self.levels[count - 1]), evidence)
        after[self.rows[:count]] = self.levels[:count] + np.log1p(-1 / self.rates[:count])
        return after


@dataclass(frozen=True)
class Audit:
    settled: Array  # (pool,) the evidence from rounds that have been answered in full
    drawn: Rows  # in every round, in order
    rounds: tuple[Round, ...]  # the others

    def evidence(self, waiting: Flags | None = None) -> Array:
        """After every draw, or up to the first that is waiting for its answer."""
        evidence = self.settled
        for one in self.rounds:
            if waiting is not None and waiting[one.rows].any():
                return one.until(int(waiting[one.rows].argmax()), evidence)
            evidence = one.until(len(one.rows), evidence)
        return evidence

    def settle(self, waiting: Flags) -> "Audit":
        settled, rounds = self.settled, list(self.rounds)
        while rounds and not waiting[rounds[0].rows].any():
            one = rounds.pop(0)
            settled = one.until(len(one.rows), settled)
        return Audit(settled, self.drawn, tuple(rounds))

    def draw(self, members: Flags, rates: Array, count: int, rng: np.random.Generator) -> "Audit":
        """Raise the level until `count` more are drawn. Photos new to this side catch up first."""
        rows = np.flatnonzero(members)
        if not (count and len(rows)):
            return self
        levels = self.evidence()[rows] + rng.exponential(size=len(rows)) / rates[rows]
        first = np.argsort(levels)[:count]
        one = Round(members, rows[first], levels[first], rates[rows[first]])
        return Audit(self.settled, np.append(self.drawn, one.rows), (*self.rounds, one))

    def save(self) -> State:
        rounds = [
            [packed(one.members), one.rows.tolist(), one.levels.tolist(), one.rates.tolist()]
            for one in self.rounds
        ]
        # Few values are distinct, and their places in a table pack smaller and faster.
        values, places = np.unique(self.settled, return_inverse=True)
        kept = {"values": values, "places": places.astype("<u4"), "drawn": self.drawn.astype("<u4")}
        return {name: packed(array) for name, array in kept.items()} | {"rounds": rounds}

    @classmethod
    def load(cls, state: State | None, size: int) -> Self:
        if not state:
            return cls(np.zeros(size), np.zeros(0, np.intp), ())
        settled = unpacked(state["values"], "<f8")[unpacked(state["places"], "<u4")]
        if len(settled) != size:
            raise ValueError(f"The audit is of {len(settled)} photos, not of these {size}.")
        rounds = (Round(unpacked(one[0], "?"), *map(np.array, one[1:])) for one in state["rounds"])
        return cls(settled, unpacked(state["drawn"], "<u4").astype(np.intp), tuple(rounds))


def packed(array: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(array.tobytes())).decode()


def unpacked(text: str, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)
