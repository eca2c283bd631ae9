"""Plain uncertainty sampling, with logistic regression on the glance's features."""

import numpy as np

from evaluation.stats.learning import model
from tests.evaluation.stats.learning.studies import PAGE, measure


def uncertainty_sampling(glances, hint, truth, seed):
    """The photos seen when its labels first reach the default targets, which it is told.

    Its first page is half the name's best matches, by `hint`, and half random. Unlike a study,
    it learns from every page before it deals the next.
    """
    features = glances.copy()
    features["cues"] = features["hint"] = 0
    order = np.append(
        np.argsort(-hint)[: PAGE // 2], np.random.default_rng(seed).permutation(len(truth))
    )
    rows = np.array(list(dict.fromkeys(order))[:PAGE])
    while True:
        score = model.log_odds(features, model.learn(features, rows, truth[rows].astype(float)))
        score[rows] = np.where(truth[rows], np.inf, -np.inf)
        precision, recall = measure(score > 0, truth)
        if precision >= 0.95 and recall >= 0.9:
            return len(rows)
        rows = np.append(rows, np.argsort(np.abs(score))[: min(PAGE, len(truth) - len(rows))])
