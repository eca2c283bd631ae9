"""The aspect model p(x, y, z) = p(z) p(x|z) p(y|z) of photos x and colours y, fitted by EM."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOST_STEPS = 200
TOLERANCE = 3e-4  # Nats gained in a step, per counted pixel.
BLOCK = 256  # Photos at a time: small enough for the processor's cache.
TINY = 1e-100  # Keeps quotients and logarithms finite.


@dataclass(frozen=True)
class Aspects:
    """`typicality` is p(x|z) p(z), (photos, aspects); `palettes` is p(y|z), (aspects, colours)."""

    typicality: Floats
    palettes: Floats

    @property
    def weights(self) -> Floats:
        """p(z)."""
        return self.typicality.sum(axis=0)

    @property
    def entropies(self) -> Floats:
        """Of each palette, in bits."""
        return -(self.palettes * np.log2(self.palettes)).sum(axis=1)


def random_start(counts: NDArray, aspects: int, rng: np.random.Generator) -> Aspects:
    photos, colours = counts.shape
    typicality = rng.uniform(0.1, 1.1, (photos, aspects))
    palettes = rng.uniform(0.1, 1.1, (aspects, colours))
    return Aspects(typicality / typicality.sum(), palettes / palettes.sum(axis=1, keepdims=True))


def fit(counts: NDArray, model: Aspects) -> Aspects:
    """Improve a model of the (photos, colours) counts until its likelihood levels off."""
    previous = -np.inf
    for _ in range(MOST_STEPS):
        model, likelihood = step(counts, model)
        if likelihood - previous < TOLERANCE:
            break
        previous = likelihood
    return model


def step(counts: NDArray, model: Aspects) -> tuple[Aspects, float]:
    """One EM step: the next model, and this one's log-likelihood per count.

    The E-step's p(z|x, y) is never stored. Put into the M-step, it leaves two matrix products
    with n(x, y) / p(x, y).
    """
    by_photo, by_colour = np.empty_like(model.typicality), np.zeros_like(model.palettes)
    likelihood = 0.0
    for start in range(0, len(counts), BLOCK):
        rows = slice(start, start + BLOCK)
        seen, expected = counts[rows].astype(float), model.typicality[rows] @ model.palettes
        likelihood += np.vdot(seen, np.log(expected))
        ratio = np.divide(seen, expected, out=expected)
        by_photo[rows] = ratio @ model.palettes.T
        by_colour += model.typicality[rows].T @ ratio
    by_photo *= model.typicality
    by_colour *= model.palettes
    total = by_photo.sum()
    palettes = by_colour / (by_colour.sum(axis=1, keepdims=True) + TINY)
    return Aspects(by_photo / total + TINY, palettes + TINY), float(likelihood / total)
