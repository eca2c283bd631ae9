"""From a pool's looks to its ranking, picks and clusters, a batch of photos at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.descriptors import Looks
from pipeline.vision.deep.perceptron import Array
from pipeline.vision.deep.scoring import Mixer, on_topic, read
from pipeline.vision.deep.senses import Evidence, Sense, find_senses

Rows = NDArray[np.intp]
Verdicts = NDArray[np.void]
Load = Callable[[Rows], Looks]  # the looks of these rows of the pool

VERDICT = np.dtype([("sense", "u1"), ("relevance", "<f4"), ("mix", "<f4"), ("box", "<f4", 4)])
BATCH = 2000  # photos in memory at once, and in the sample that senses are found in
CLOSE_WEIGHT = 0.75  # of the close look, against the glance
SIMILAR = 0.5  # a cosine between summaries
NEAR_DUPLICATE = 0.6  # of the way from two usual candidates' cosine to 1


class Survey(NamedTuple):
    """What is known of a pool so far."""

    senses: Sequence[Sense]
    verdicts: Verdicts  # one for each photo

    @property
    def scores(self) -> Array:
        return self.verdicts["mix"] + on_topic(self.verdicts["relevance"])

    @property
    def clear(self) -> NDArray[np.bool_]:
        """Which photos are on topic by a margin."""
        return self.verdicts["relevance"] > 0.15


def survey_pool(load: Load, size: int, mixer: Mixer, seed: int) -> Survey:
    """Find a pool's senses in a sample of it, and judge every photo by them."""
    sample = np.sort(np.random.default_rng(seed).permutation(size)[:BATCH])
    senses = find_senses(Evidence.of(load(sample)))
    verdicts = [judge(load(rows), senses, mixer) for rows in batches(np.arange(size))]
    return Survey(senses, np.concatenate(verdicts))


def judge(looks: Looks, senses: Sequence[Sense], mixer: Mixer) -> Verdicts:
    reading, verdicts = read(looks, senses), np.zeros(len(looks), VERDICT)
    verdicts["sense"], verdicts["relevance"] = reading.sense, reading.relevance
    verdicts["mix"], verdicts["box"] = mixer.score(reading.cues), looks["box"]
    return verdicts


def shortlist_size(pool: int, picks: int) -> int:
    return min(pool, max(4 * picks, min(pool // 20, 500)))


def shortlist(survey: Survey, load: Load, count: int) -> Rows:
    """Choose the photos that deserve a close look."""
    order = np.argsort(-survey.scores, kind="stable")
    senses = survey.verdicts["sense"][order]
    best = np.concatenate([order[senses == sense][:BATCH] for sense in np.unique(senses)])
    return spread(survey, best, summaries(load, best), count, variety=0)


def look_closer(survey: Survey, rows: Rows, load_close: Load, mixer: Mixer) -> Survey:
    """Revise the verdicts on these rows."""
    verdicts = survey.verdicts.copy()
    for some in batches(rows, BATCH // 10):
        first, second = verdicts[some], judge(load_close(some), survey.senses, mixer)
        second["relevance"] = (first["relevance"] + second["relevance"]) / 2
        second["mix"] = CLOSE_WEIGHT * second["mix"] + (1 - CLOSE_WEIGHT) * first["mix"]
        verdicts[some] = second
    return survey._replace(verdicts=verdicts)


def spread(survey: Survey, rows: Rows, vectors: Array, count: int, variety: float) -> Rows:
    """Take the best of `rows` one by one, sharing places among senses and avoiding repeats.

    A photo loses `variety` times its likeness, past `SIMILAR`, to the nearest one taken, and a
    near-duplicate comes after every other photo that is on topic.
    """
    scores, verdicts = survey.scores[rows], survey.verdicts[rows]
    claims = np.sqrt([sense.share for sense in survey.senses])
    places, nearest = np.zeros(len(claims)), np.zeros(len(rows))
    free, taken = np.ones(len(rows), bool), []
    usual = float(np.sum(vectors.mean(axis=0) ** 2))
    repeat = min(usual + NEAR_DUPLICATE * (1 - usual), 0.9)
    for _ in range(min(count, len(rows))):
        fresh = free & (nearest < repeat)
        due = verdicts["sense"] == (claims / (2 * places + 1)).argmax()  # Sainte-Laguë's rule
        relevant = verdicts["relevance"] > 0
        tiers = (fresh & relevant & due, fresh & relevant, free & relevant, fresh, free)
        allowed = next(tier for tier in tiers if tier.any())
        values = scores - variety * (nearest - SIMILAR).clip(0)
        best = int(np.where(allowed, values, -np.inf).argmax())
        taken.append(best)
        free[best] = False
        places[verdicts["sense"][best]] += 1
        nearest = np.maximum(nearest, vectors @ vectors[best])
    return rows[taken]


def gather(survey: Survey, load: Load, picks: Rows) -> list[dict[int, float]]:
    """Give each clear photo to the pick most like it, with their similarity."""
    heads = summaries(load, picks)
    others = np.setdiff1d(np.flatnonzero(survey.clear), picks)
    clusters: list[dict[int, float]] = [{} for _ in picks]
    for rows in batches(others):
        likeness = summaries(load, rows) @ heads.T
        for row, head, value in zip(rows, likeness.argmax(1), likeness.max(1), strict=True):
            clusters[head][int(row)] = float(value)
    return clusters


def summaries(load: Load, rows: Rows) -> Array:
    return np.concatenate([Evidence.of(load(some)).summaries for some in batches(rows)])


def batches(rows: Rows, size: int = BATCH) -> Iterator[Rows]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
