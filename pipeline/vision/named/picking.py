"""From what the looks found to a pool's senses and scores, in the form that `deep` picks from."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.picking import BATCH, SCORED_PHOTO, Load, ScoredPool, batches
from pipeline.vision.deep.scoring import STEEPNESS
from pipeline.vision.deep.senses import PhotoVectors, find_subjects

# Log-odds that a photo clearly shows the name. Under the first it is off topic. A pool's best
# photo must reach the second for there to be any picks, and the third for them to be trusted.
POSSIBLE, LIKELY, SURE = -2.0, 0.0, 2.0


def score_pool(load: Load, guesses: Array, rows: Rows, found: NDArray[np.void]) -> ScoredPool:
    """The photos of `rows` as they were found, and the others as they were guessed."""
    sample = np.argsort(-found["log_odds"], kind="stable")[:BATCH]
    members = expit(found["log_odds"][sample] - POSSIBLE / 2) + 1e-6
    senses = find_subjects(PhotoVectors.of(load(rows[sample])), members)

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
