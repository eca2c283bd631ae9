"""What to believe of photos that people have answered, when a crowd's consensus can be wrong.

Three raters who err on a tenth of their votes get one photo in 36 wrong. Where few photos belong,
that alone spoils the precision, so the model has a say in split votes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from evaluation.stats.consensus import CORRELATION, LEAST_VOTES
from evaluation.stats.learning.features import Features
from evaluation.stats.learning.model import held_out, learn, log_odds
from evaluation.stats.learning.records import Answers, Flags
from pipeline.vision.deep.arrays import Array, Rows

CERTAIN = 0.9995  # a confidence that is taken at its word
UNDISPUTED = 0.97  # one that the model never overrules
MOST_SAY = 7.0  # the model's, in log-odds
DISCOUNT = 1 + CORRELATION * (LEAST_VOTES - 1)  # of a consensus' log-odds, at the usual votes
DOUBTFUL = 0.05  # a chance of being wrong that is worth another vote


class Beliefs(NamedTuple):
    """For each answered photo."""

    rows: Rows
    label: Flags
    chance: Array  # that it belongs
    evidence: Array  # the same, for learning and audits: the model cannot explain it away
    recheck: Flags


def weigh(features: Features, answers: Answers) -> Beliefs:
    order = np.argsort(answers.rows)
    order = order[~np.isin(answers.rows[order], answers.gone)]
    rows, belongs, final = answers.rows[order], answers.belongs[order], answers.final[order]
    confidence = answers.confidence[order].astype(float)
    certain = confidence >= CERTAIN
    if certain.all():
        return Beliefs(rows, belongs, belongs.astype(float), belongs.astype(float), ~certain)

    said = logit(confidence.clip(0.5, CERTAIN)) * np.where(belongs, 1, -1)
    # The consensus started from the share that belongs; the model's view replaces that.
    votes = said - logit((belongs.sum() + 2) / (len(rows) + 4)) / DISCOUNT
    # Stray votes would teach the model to doubt everything, so it first sheds most of them.
    first = log_odds(features[rows], learn(features, rows, expit(2 * said)))
    cleaned = np.where(certain, belongs, expit(votes + 1.5 * first.clip(-4, 4)))
    model = held_out(features, rows, cleaned).clip(-MOST_SAY, MOST_SAY)
    chance = np.where(certain, belongs, expit(votes + model))
    is_open = answers.split[order] & (confidence < UNDISPUTED)
    label = np.where(final & is_open, chance > 0.5, belongs)
    # A lone or unanimous vote may be the one sign of a blind spot, so it counts in full.
    stated = np.where(final, belongs, expit(said))
    firmer = np.where(belongs, np.maximum(chance, stated), np.minimum(chance, stated))
    evidence = np.where(answers.split[order], chance, firmer)
    return Beliefs(rows, label, chance, evidence, ~final & (np.abs(label - chance) > DOUBTFUL))
