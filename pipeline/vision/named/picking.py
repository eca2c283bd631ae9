"""From what the looks found to a pool's senses and scores, in the form that `deep` picks from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.picking import (
    BATCH,
    CLEAR,
    SCORED_PHOTO,
    Load,
    ScoredPool,
    batches,
)
from pipeline.vision.deep.scoring import STEEPNESS
from pipeline.vision.deep.senses import PhotoVectors, Sense, find_subjects
from pipeline.vision.named.words import LIKELY, POSSIBLE, SURE

FEWEST_LIKELY = 3  # photos of a sense
# A match this far behind the best ones is often a near relative, and loses so much for each more.
BEHIND, LOSS = 3.5, 0.5


def score_looks(load: Load, found: NDArray[np.void]) -> ScoredPool:
    """A pool in which every photo has a look."""
    best = np.argsort(-found["log_odds"], kind="stable")[:BATCH]
    senses = find_senses(PhotoVectors.of(load(best)), found["log_odds"][best])
    pool = scored(load, senses, found["log_odds"], found["composition"])
    pool.photos["composition"] -= LOSS * shortfalls(found["log_odds"], pool.photos["sense"])
    shown = found["log_odds"] > POSSIBLE
    pool.photos["box"][shown] = found["box"][shown]
    return pool


def shortfalls(log_odds: Array, senses: NDArray[np.uint8]) -> Array:
    """How far each match is under the level that the best ones of its sense set."""
    levels = np.zeros_like(log_odds)
    for sense in np.unique(senses):
        levels[senses == sense] = np.sort(log_odds[senses == sense])[-FEWEST_LIKELY:].mean()
    return (levels - BEHIND - log_odds).clip(0)


def doubtful(log_odds: Array, senses: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return (log_odds < LIKELY) | ((log_odds < SURE) & (shortfalls(log_odds, senses) > 0))


def candidates(found: NDArray[np.void]) -> Rows:
    """The photos that may show the name. If not even one is likely to, none."""
    odds = found["log_odds"]
    return np.flatnonzero((odds > POSSIBLE) & (odds.max() >= LIKELY))


def revise(found: NDArray[np.void], rows: Rows, close: NDArray[np.void]) -> NDArray[np.void]:
    """What was found, after a close look at these rows."""
    revised = found.copy()
    revised["box"][rows] = close["box"]
    revised["composition"][rows] = (found["composition"][rows] + close["composition"]) / 2
    return revised


def extend(looked_at: ScoredPool, rows: Rows, load: Load, guesses: Array) -> ScoredPool:
    """The whole pool, whose `rows` have a look. The other photos are as they were guessed."""
    pool = scored(load, looked_at.senses, *guesses.T)
    pool.photos[rows] = looked_at.photos
    return pool


def scored(load: Load, senses: Sequence[Sense], log_odds: Array, composition: Array) -> ScoredPool:
    photos = np.zeros(len(log_odds), SCORED_PHOTO)
    photos["relevance"] = (log_odds - POSSIBLE) / STEEPNESS
    photos["composition"], photos["box"] = composition, np.nan
    if len(senses) > 1:
        for some in batches(np.flatnonzero(log_odds > POSSIBLE)):
            photos["sense"][some] = sense_of(PhotoVectors.of(load(some)), senses)
    return ScoredPool(senses, photos)


def find_senses(photos: PhotoVectors, log_odds: Array) -> list[Sense]:
    """The unrelated subjects that the name fits, best first. It vouches even for a rare one."""
    subjects = find_subjects(photos, expit(log_odds - POSSIBLE) + 1e-6)
    margins = photos.margins(subjects)
    examples = margins.argmax(axis=0)[(margins.max(axis=0) > CLEAR) & (log_odds > LIKELY)]
    counts = np.bincount(examples, minlength=len(subjects))
    best, *others = np.argsort(-counts, kind="stable")
    return [subjects[best], *(subjects[n] for n in others if counts[n] >= FEWEST_LIKELY)]


def sense_of(photos: PhotoVectors, senses: Sequence[Sense]) -> Rows:
    """A rarer sense keeps its places for its clear examples; other photos go to the first."""
    margins = photos.margins(senses)
    return np.where(margins.max(axis=0) > CLEAR, margins.argmax(axis=0), 0)
