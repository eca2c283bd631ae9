"""From a pool's descriptors to its ranking, picks and clusters, a batch of photos at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.descriptors import Descriptors
from pipeline.vision.deep.scoring import Scorer, measure_cues, on_topic
from pipeline.vision.deep.senses import PhotoVectors, Sense, find_senses

Load = Callable[[Rows], Descriptors]  # the descriptors of these rows of the pool

SCORED_PHOTO = np.dtype(
    [("sense", "u1"), ("relevance", "<f4"), ("composition", "<f4"), ("box", "<f4", 4)]
)
BATCH = 2000  # photos in memory at once, and in the sample that senses are found in
CLOSE_WEIGHT = 0.75  # of the close look, against the glance
CLEAR = 0.15  # a relevance that leaves little doubt
SIMILAR = 0.5  # a cosine between embeddings
NEAR_DUPLICATE = 0.6  # of the way from two usual candidates' cosine to 1


class ScoredPool(NamedTuple):
    senses: Sequence[Sense]
    photos: NDArray[np.void]  # a `SCORED_PHOTO` for each

    @property
    def scores(self) -> Array:
        return self.photos["composition"] + on_topic(self.photos["relevance"])

    @property
    def clear(self) -> NDArray[np.bool_]:
        """Which photos are on topic by a margin."""
        return self.photos["relevance"] > CLEAR


def score_pool(load: Load, size: int, scorer: Scorer, seed: int) -> ScoredPool:
    """Find a pool's senses in a sample of it, and score every photo by them."""
    sample = np.sort(np.random.default_rng(seed).permutation(size)[:BATCH])
    senses = find_senses(PhotoVectors.of(load(sample)))
    photos = [score_photos(load(rows), senses, scorer) for rows in batches(np.arange(size))]
    return ScoredPool(senses, np.concatenate(photos))


def score_photos(
    descriptors: Descriptors, senses: Sequence[Sense], scorer: Scorer
) -> NDArray[np.void]:
    cues = measure_cues(descriptors, senses)
    photos = np.zeros(len(descriptors), SCORED_PHOTO)
    photos["sense"] = cues.sense
    photos["relevance"] = cues.relevance
    photos["composition"] = scorer.score(cues.values)
    photos["box"] = descriptors["box"]
    return photos


def shortlist_size(pool: int, picks: int) -> int:
    return min(pool, max(4 * picks, min(pool // 20, 500)))


def shortlist(pool: ScoredPool, load: Load, count: int) -> Rows:
    """Choose the photos that deserve a close look."""
    order = np.argsort(-pool.scores, kind="stable")
    senses = pool.photos["sense"][order]
    best = np.concatenate([order[senses == sense][:BATCH] for sense in np.unique(senses)])
    return pick_varied(pool, best, embeddings(load, best), count, variety=0)


def rescore(pool: ScoredPool, rows: Rows, load_close: Load, scorer: Scorer) -> ScoredPool:
    """Revise these rows' scores and boxes after a close look."""
    photos = pool.photos.copy()
    for some in batches(rows, BATCH // 10):
        glance, close = photos[some], score_photos(load_close(some), pool.senses, scorer)
        close["relevance"] = (glance["relevance"] + close["relevance"]) / 2
        close["composition"] = (
            CLOSE_WEIGHT * close["composition"] + (1 - CLOSE_WEIGHT) * glance["composition"]
        )
        photos[some] = close
    return ScoredPool(pool.senses, photos)


def pick_varied(pool: ScoredPool, rows: Rows, vectors: Array, count: int, variety: float) -> Rows:
    """Take the best of `rows` one by one, sharing places among senses and avoiding repeats.

    A photo loses `variety` times its similarity, past `SIMILAR`, to the nearest one taken, and a
    near-duplicate comes after every other photo that is on topic.
    """
    scores, photos = pool.scores[rows], pool.photos[rows]
    relevant = photos["relevance"] > 0
    weights = np.sqrt([sense.share for sense in pool.senses])
    places, nearest = np.zeros(len(weights)), np.zeros(len(rows))
    free, taken = np.ones(len(rows), bool), []
    usual = float(np.sum(vectors.mean(axis=0) ** 2))
    repeat = min(usual + NEAR_DUPLICATE * (1 - usual), 0.9)
    for _ in range(min(count, len(rows))):
        fresh = free & (nearest < repeat)
        due = photos["sense"] == (weights / (2 * places + 1)).argmax()  # Sainte-Laguë's rule
        tiers = (fresh & relevant & due, fresh & relevant, free & relevant, fresh, free)
        allowed = next(tier for tier in tiers if tier.any())
        values = scores - variety * (nearest - SIMILAR).clip(0)
        best = int(np.where(allowed, values, -np.inf).argmax())
        taken.append(best)
        free[best] = False
        places[photos["sense"][best]] += 1
        nearest = np.maximum(nearest, vectors @ vectors[best])
    return rows[taken]


def assign_clusters(pool: ScoredPool, load: Load, picks: Rows) -> list[dict[int, float]]:
    """Give each clear photo to the pick most like it, with their similarity."""
    heads = embeddings(load, picks)
    others = np.setdiff1d(np.flatnonzero(pool.clear), picks)
    clusters: list[dict[int, float]] = [{} for _ in picks]
    for rows in batches(others):
        similarity = embeddings(load, rows) @ heads.T
        for row, head, value in zip(rows, similarity.argmax(1), similarity.max(1), strict=True):
            clusters[head][int(row)] = float(value)
    return clusters


def embeddings(load: Load, rows: Rows) -> Array:
    return np.concatenate([PhotoVectors.of(load(some)).embeddings for some in batches(rows)])


def batches(rows: Rows, size: int = BATCH) -> Iterator[Rows]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
