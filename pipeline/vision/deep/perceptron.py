"""The small network that is fitted on top of the frozen features."""

from typing import NamedTuple

import numpy as np

from pipeline.vision.deep.arrays import Array

HIDDEN, BATCH, STEPS = 128, 256, 2500
RATE = 3e-3


class Perceptron(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def active(self, inputs: Array) -> Array:
        return np.maximum(inputs @ self.hidden + self.hidden_bias, 0)

    def logits(self, inputs: Array) -> Array:
        return self.active(inputs) @ self.output + self.output_bias


def fit_perceptron(
    inputs: Array, targets: Array, weights: Array, seed: int, dropout: float = 0.2, decay: float = 2
) -> Perceptron:
    """Minimise the weighted cross-entropy to (N, outputs) targets in [0, 1], with AdamW."""
    rng = np.random.default_rng(seed)
    width, outputs = inputs.shape[1], targets.shape[1]
    model = Perceptron(
        rng.normal(0, 0.5 * width**-0.5, (width, HIDDEN)).astype(np.float32),
        *(np.zeros(shape, np.float32) for shape in (HIDDEN, (HIDDEN, outputs), outputs)),
    )
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in model]
    steps = min(STEPS, 100 + len(inputs) // 20)
    for step in range(1, steps + 1):
        rows = rng.integers(len(inputs), size=BATCH)
        kept = rng.random((BATCH, width), np.float32) > dropout
        batch = inputs[rows].astype(np.float32) * kept / (1 - dropout)
        batch_gradients = gradients(model, batch, targets[rows], weights[rows] / BATCH)
        rate = RATE * min(step / 50, 1 - step / steps)
        for part, gradient, (mean, square) in zip(model, batch_gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-8) + decay * part)
    return model


def gradients(model: Perceptron, inputs: Array, targets: Array, weights: Array) -> list[Array]:
    from scipy.special import expit

    active = model.active(inputs)
    error = (expit(active @ model.output + model.output_bias) - targets) * weights
    hidden_error = error @ model.output.T * (active > 0)
    return [inputs.T @ hidden_error, hidden_error.sum(axis=0), active.T @ error, error.sum(axis=0)]
