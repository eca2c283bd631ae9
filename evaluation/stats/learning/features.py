"""What is kept of each photo of a pool, to learn from."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Rows
from pipeline.vision.deep.descriptors import quantise
from pipeline.vision.deep.picking import Load, batches, score_pool
from pipeline.vision.deep.scoring import Scorer
from pipeline.vision.deep.senses import PhotoVectors

Features = NDArray[np.void]  # a record for each photo; it may be mapped from a file

VERSION = 1  # features that were stored under another version must be made again
ALL_LOOKED_AT = 5000


class Named(NamedTuple):
    """What the large model made of some of the pool's photos, or of all."""

    rows: Rows
    found: NDArray[np.void]  # a `FOUND` for each of the rows
    load_looks: Callable[[Rows], NDArray[np.void]]  # by rows of the pool


def looks_wanted(size: int) -> int:
    """How many photos deserve a look. If not all, `named.cascade` chooses which."""
    return size if size <= ALL_LOOKED_AT else 2000


def describe(load: Load, size: int, scorer: Scorer, named: Named | None) -> Iterator[Features]:
    """The pool's features, a batch at a time, from its glances and `deep`'s scorer of them."""
    hint = score_pool(load, size, scorer, seed=0).photos["relevance"]
    for rows in batches(np.arange(size)):
        vectors = quantise(PhotoVectors.of(load(rows)).embeddings)
        features = np.zeros(len(rows), [("vector", "i1", vectors.shape[1]), ("hint", "<f4")])
        features["vector"], features["hint"] = vectors, hint[rows]
        yield features
