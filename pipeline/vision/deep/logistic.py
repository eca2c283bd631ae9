"""Weighted ridge logistic regression."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from pipeline.vision.deep.arrays import Array

CONSTANT_RIDGE = 1e-4  # keeps the constant finite when every answer is the same


def fit_logistic(cues: Array, truth: NDArray[np.bool_], weights: Array, ridge: float) -> Array:
    """Fit (N, cues) to N weighted answers. Returns a coefficient for each cue, then a constant.

    The cues are standardised first, so that `ridge` holds them all back alike.
    """
    centre, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-3
    design = np.column_stack([(cues - centre) / spread, np.ones(len(cues))])
    weights = weights / weights.sum()
    penalty = np.append(np.full(cues.shape[1], ridge), CONSTANT_RIDGE)

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        logits = design @ coefficients
        loss = weights @ (np.logaddexp(0, logits) - truth * logits) + penalty @ coefficients**2 / 2
        return loss, design.T @ (weights * (expit(logits) - truth)) + penalty * coefficients

    def hessian(coefficients: Array) -> Array:
        chance = expit(design @ coefficients)
        return design.T * (weights * chance * (1 - chance)) @ design + np.diag(penalty)

    start = np.zeros(design.shape[1])
    best = minimize(
        loss_and_gradient, start, method="trust-exact", jac=True, hess=hessian, tol=1e-8
    )
    slopes = best.x[:-1] / spread
    return np.append(slopes, best.x[-1] - slopes @ centre)
