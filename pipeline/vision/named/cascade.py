"""Choosing the photos of a large pool that get a look, from the glances that all of them have.

The first are drawn at random. Then, in rounds, a regression learns from the looks so far what a
glance says about the name, and the most promising photos come next.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.picking import Load, batches, embeddings

RIDGE = 1.0


def usual_looks(pool: int, picks: int) -> int:
    return max(500, min(pool // 50, 2000), 6 * picks)


def look_counts(pool: int, looks: int, rounds: int) -> list[int]:
    """How many photos have a look after each round. A third are drawn at random."""
    if pool <= looks:
        return [pool] * rounds
    return np.linspace(max(looks // 3, 1), looks, rounds).round().astype(int).tolist()


def draw(pool: int, count: int, seed: int) -> Rows:
    return np.sort(np.random.default_rng(seed).permutation(pool)[:count])


class Regression(NamedTuple):
    """A ridge regression from glances' embeddings to anything that looks measure."""

    middle: Array
    slopes: Array
    level: Array

    @classmethod
    def fit(cls, known: Array, values: Array) -> Self:
        middle, level = known.mean(axis=0), values.mean(axis=0)
        known = known - middle
        spread = known.T @ known + RIDGE * np.eye(len(middle))
        slopes = np.linalg.solve(spread, known.T @ (values - level))
        return cls(middle, slopes.astype(np.float32), level)

    def at(self, seen: Array) -> Array:
        return (seen - self.middle) @ self.slopes + self.level


def guess(load: Load, pool: int, rows: Rows, found: NDArray[np.void]) -> Array:
    """(pool, 2): each photo's likely log-odds and composition, from those found in `rows`."""
    values = np.column_stack([found["log_odds"], found["composition"]])
    fitted = Regression.fit(embeddings(load, rows), values)
    return np.concatenate([fitted.at(embeddings(load, some)) for some in batches(np.arange(pool))])


def widen(guesses: Array, rows: Rows, count: int) -> Rows:
    """`rows`, and then the most promising other photos, until there are `count`."""
    order = np.argsort(-guesses.sum(axis=1), kind="stable")
    return np.concatenate([rows, order[~np.isin(order, rows)]])[: max(count, len(rows))]
