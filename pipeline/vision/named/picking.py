"""From what the looks found to a pool's senses and scores, in the form that `deep` picks from."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.picking import BATCH, SCORED_PHOTO, Load, ScoredPool, batches
from pipeline.vision.deep.scoring import STEEPNESS
from pipeline.vision.deep.senses import PhotoVectors, Sense, find_subjects

# Log-odds that a photo clearly shows the name. Under the first it is off topic. A pool's best
# photo must reach the second for there to be any picks, and the third for them to be trusted.
POSSIBLE, LIKELY, SURE = -1.0, 0.0, 2.0
FEWEST_LIKELY = 3  # photos of a sense


def score_pool(load: Load, guesses: Array, rows: Rows, found: NDArray[np.void]) -> ScoredPool:
    """The photos of `rows` as they were found, and the others as they were guessed."""
    best = np.argsort(-found["log_odds"], kind="stable")[:BATCH]
    senses = find_senses(PhotoVectors.of(load(rows[best])), found["log_odds"][best])

    photos = np.zeros(len(guesses), SCORED_PHOTO)
    log_odds, photos["composition"] = guesses.T.copy()
    log_odds[rows], photos["composition"][rows] = found["log_odds"], found["composition"]
    photos["relevance"] = (log_odds - POSSIBLE) / STEEPNESS
    photos["box"] = np.nan
    shown = found["log_odds"] > POSSIBLE
    photos["box"][rows[shown]] = found["box"][shown]
    if len(senses) > 1:
        for some in batches(np.flatnonzero(photos["relevance"] > 0)):
            photos["sense"][some] = PhotoVectors.of(load(some)).margins(senses).argmax(axis=0)
    return ScoredPool(senses, photos)


def find_senses(photos: PhotoVectors, log_odds: Array) -> list[Sense]:
    """The unrelated subjects that the name fits. It vouches for them, so a rare one counts too."""
    subjects = find_subjects(photos, expit(log_odds - POSSIBLE) + 1e-6)
    likely = photos.margins(subjects).argmax(axis=0)[log_odds > LIKELY]
    fitting = [each for n, each in enumerate(subjects) if (likely == n).sum() >= FEWEST_LIKELY]
    return fitting or subjects[:1]
