"""What is kept of each photo of a pool, to learn from: one record, of these fields.

vector  the glance's embedding, then the look's if enough photos have one, as bytes
cues    how well it matches the name and the pool's subject, and how large and central that is
hint    the log-odds that it belongs, before anyone has answered

A feature's size is its prior: the larger, the less evidence it takes to make it count.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax

from pipeline.vision.deep.arrays import Array, Rows, unit
from pipeline.vision.deep.descriptors import Descriptors, Head, head_maps
from pipeline.vision.deep.picking import BATCH, Load, batches, embeddings, score_pool
from pipeline.vision.deep.scoring import Scorer
from pipeline.vision.deep.senses import PhotoVectors
from pipeline.vision.named.cascade import Regression
from pipeline.vision.named.finding import centrality
from pipeline.vision.named.looks import CELLS, Looks, cell_embeddings
from pipeline.vision.named.words import Matcher

Features = NDArray[np.void]  # a record for each photo; it may be mapped from a file

VERSION = 2  # features that were stored under another version must be made again
MOST_LOOKS = 5000
STEPS = 128  # of a byte, to a vector's unit
LOOK_SIZE, GLANCE_SIZE, GLANCE_SIZE_BESIDE_LOOK = 3.5, 4.0, 1.5
FEWEST_LOOKED_AT = 0.1  # of the pool, for the looks' embeddings to be worth their room
CLEAR_MATCH = 9.0  # a photo whose best cell matches a name so well shows it as often as not
LOOKS_A_BATCH = 200


class Named(NamedTuple):
    """What the large model made of some of the pool's photos, or of all."""

    rows: Rows
    found: NDArray[np.void]  # a `FOUND` for each of the rows
    load_looks: Callable[[Rows], Looks]  # by rows of the pool
    matcher: Matcher
    name: Array  # from `embed_name`


def looks_wanted(size: int) -> int:
    """How many photos deserve a look. If not all, `named.cascade` chooses which."""
    return min(size, MOST_LOOKS)


def describe(load: Load, size: int, scorer: Scorer, named: Named | None) -> Iterator[Features]:
    """The pool's features, a batch at a time, from its glances and `deep`'s scorer of them."""
    if not size:
        return
    deep = score_pool(load, size, scorer, seed=0).photos
    sample = embeddings(load, np.sort(np.random.default_rng(0).permutation(size)[:BATCH]))
    sight = Sight.of(named, load) if named and len(named.rows) else None
    share = len(sight.rows) / size if sight else 0
    glance = centring(sample, GLANCE_SIZE + share * (GLANCE_SIZE_BESIDE_LOOK - GLANCE_SIZE))
    for rows in batches(np.arange(size)):
        glances = load(rows)
        seen = PhotoVectors.of(glances).embeddings
        vectors, cues = [glance(seen)], [glance_cues(glances, deep[rows])]
        hint = 5 * deep["relevance"][rows].clip(-0.5, 0.5)
        if sight:
            subjects, name_cues = sight.at(rows, seen)
            vectors += [subjects] if share >= FEWEST_LOOKED_AT else []
            cues, hint = [cues[0] / 2, name_cues], 2 * name_cues[:, 0]
        yield pack(np.hstack(vectors), np.hstack(cues), hint)


def pack(vectors: Array, cues: Array, hint: Array) -> Features:
    fields = [("vector", "i1", vectors.shape[1:]), ("cues", "<f4", cues.shape[1:]), ("hint", "<f4")]
    features = np.zeros(len(vectors), fields)
    features["vector"] = np.rint(STEPS * vectors).clip(-127, 127)
    features["cues"], features["hint"] = cues, hint
    return features


def centring(sample: Array, size: float) -> Callable[[Array], Array]:
    """What moves vectors like the sample's to a mean of 0 and a usual length of `size`."""
    middle, spread = sample.mean(axis=0), np.sqrt(sample.var(axis=0).sum())
    return lambda vectors: (vectors - middle) * (size / max(spread, 0.1))


def glance_cues(glances: Descriptors, deep: NDArray[np.void]) -> Array:
    maps = expit(head_maps(glances))
    prominent = maps[..., Head.OBJECT] * maps[..., Head.PROMINENT]
    return np.column_stack(
        [
            2 * deep["relevance"],
            np.exp(deep["composition"]),
            4 * np.sqrt(np.average(prominent, axis=1, weights=centrality(CELLS))) - 2,
            2 * maps[..., Head.SALIENT].max(axis=1) - 1,
            *box_cues(deep["box"]),
        ]
    )


def box_cues(boxes: Array) -> list[Array]:
    side = np.sqrt((boxes[:, 2:] - boxes[:, :2]).clip(0).prod(axis=1))
    return [3 * side - 1.5, 3 * np.abs(boxes[:, 2:] + boxes[:, :2] - 1).max(axis=1) - 1]


class Sight(NamedTuple):
    """What the looks add, and a ridge regression that guesses their cues from a glance."""

    rows: Rows  # in order
    subjects: Array
    cues: Array
    regression: Regression

    @classmethod
    def of(cls, named: Named, load: Load) -> "Sight":
        order = np.argsort(named.rows)
        parts = [look_features(named, some) for some in batches(order, LOOKS_A_BATCH)]
        subjects, cues = map(np.concatenate, zip(*parts, strict=True))
        regression = Regression.fit(embeddings(load, named.rows[order]), cues)
        return cls(named.rows[order], centring(subjects, LOOK_SIZE)(subjects), cues, regression)

    def at(self, rows: Rows, seen: Array) -> tuple[Array, Array]:
        """These photos' subjects and cues, given their glances' embeddings."""
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        looked_at = (self.rows[places] == rows)[:, None]
        guesses = self.regression.at(seen)
        return self.subjects[places] * looked_at, np.where(looked_at, self.cues[places], guesses)


def look_features(named: Named, places: Rows) -> tuple[Array, Array]:
    """An embedding that leans on the cells most like the name, and cues, the best cell's first."""
    looks, found = named.load_looks(named.rows[places]), named.found[places]
    cells, whole = cell_embeddings(looks), unit(looks["embedding"])
    match, margin = named.matcher.compare(cells, named.name)
    subjects = unit(np.einsum("nc,ncd->nd", softmax(margin, axis=1), cells)) + 0.4 * whole
    cues = [
        (match.max(axis=1) - CLEAR_MATCH) / 2.5,
        logsumexp(margin, axis=1) / 3,
        (named.matcher.compare(whole, named.name)[0] - CLEAR_MATCH) / 3,
        found["composition"] / 2 + 1,
        8 * np.exp(found["composition"] / 2) - 3,
        *box_cues(found["box"]),
    ]
    return subjects, np.column_stack(cues)
