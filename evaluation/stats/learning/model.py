"""The model: a ridge logistic regression that starts from the features' hint."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from evaluation.stats.learning.features import STEPS, Features
from pipeline.vision.deep.arrays import Array, Rows

CONSTANT = 3.0  # as a feature, so the prior's standard deviation of the intercept
MOST_EXAMPLES, BATCH, FOLDS = 8000, 2000, 4


def design(features: Features) -> Array:
    constant = np.full((len(features), 1), CONSTANT, np.float32)
    return np.hstack([features["vector"] / np.float32(STEPS), features["cues"], constant])


def fit(examples: Features, belief: Array) -> Array:
    """The likeliest weights under a standard normal prior, given each example's chance."""
    inputs, hint = design(examples), examples["hint"].astype(float)

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logits = hint + inputs @ weights.astype(np.float32)
        loss = np.sum(np.logaddexp(0, logits) - belief * logits) + weights @ weights / 2
        return loss, (expit(logits) - belief).astype(np.float32) @ inputs + weights

    start, options = np.zeros(inputs.shape[1]), {"ftol": 1e-5, "maxiter": 200}
    return minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options).x


def log_odds(features: Features, weights: Array) -> Array:
    """A batch at a time, as a large pool's features fit in memory only as bytes."""
    scores, weights = np.array(features["hint"], float), weights.astype(np.float32)
    for start in range(0, len(features), BATCH):
        scores[start : start + BATCH] += design(features[start : start + BATCH]) @ weights
    return scores


def learn(features: Features, rows: Rows, belief: Array) -> Array:
    """The weights that these photos teach. Of very many, a random sample does."""
    some = np.random.default_rng(0).permutation(len(rows))[:MOST_EXAMPLES]
    return fit(features[rows[some]], belief[some])


def held_out(features: Features, rows: Rows, belief: Array) -> Array:
    """Each of these photos' log-odds by a model that has not seen its answer."""
    scores, fold = np.zeros(len(rows)), np.arange(len(rows)) % FOLDS
    for left_out in (fold == number for number in range(FOLDS)):
        weights = learn(features, rows[~left_out], belief[~left_out])
        scores[left_out] = log_odds(features[rows[left_out]], weights)
    return scores
