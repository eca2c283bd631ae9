"""From a pool's colour counts to its aspects, filtered by entropy and in order of weight."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.vision.typical.aspects import Aspects, fit, random_start
from pipeline.vision.typical.colours import contrast_weights

TRIAL_PHOTOS = 1000  # Starts compete on this many; only the winner is fitted to a larger pool.


@dataclass(frozen=True)
class Settings:
    aspects: int = 10
    alpha: float = 0.0
    beta: float = 0.9
    starts: int = 10
    presence: bool = False
    contrast: bool = True


@dataclass(frozen=True)
class FilteredAspects:
    """A model whose kept aspects come first; kept and dropped are each in order of weight."""

    model: Aspects
    kept: int

    def order(self, aspect: int = 0) -> NDArray[np.intp]:
        """The photos, most typical first; ties stay in the pool's order."""
        return np.argsort(-self.model.typicality[:, aspect], kind="stable")


def fit_aspects(inside: NDArray, border: NDArray, settings: Settings, seed: int) -> FilteredAspects:
    """Fit the aspects of (photos, colours) counts, with no more aspects than photos or colours."""
    usable = np.flatnonzero(inside.any(axis=1))
    if not len(usable):
        raise UserError(
            "No photo has colours that differ from its border, so there are no objects to "
            "compare; add other photos or choose another method."
        )
    counts = (inside > 0 if settings.presence else inside).astype(np.float32)
    if settings.contrast:
        counts *= contrast_weights(inside, border)
    aspects = min(settings.aspects, len(usable), int(inside.any(axis=0).sum()))
    rng = np.random.default_rng(seed)
    is_large = len(usable) > TRIAL_PHOTOS
    trial = counts[rng.choice(usable, TRIAL_PHOTOS, replace=False)] if is_large else counts
    models = [fit(trial, random_start(trial, aspects, rng)) for _ in range(settings.starts)]
    best = _most_agreed([_filtered(model, settings) for model in models])
    if not is_large:
        return best
    even = np.full((len(counts), aspects), best.model.weights / len(counts))
    return _filtered(fit(counts, Aspects(even, best.model.palettes)), settings)


def entropy_ranks(model: Aspects) -> NDArray[np.intp]:
    """Each aspect's place by entropy, from 1 for the lowest."""
    return model.entropies.argsort(kind="stable").argsort() + 1


def passes_filter(ranks: NDArray[np.intp], alpha: float, beta: float) -> NDArray[np.bool_]:
    """The paper's α|Z| < rank < β|Z|, except that β = 1 drops nothing."""
    share = ranks / len(ranks)
    return (alpha < share) & ((share < beta) | (beta == 1))


def _filtered(model: Aspects, settings: Settings) -> FilteredAspects:
    ranks = entropy_ranks(model)
    kept = passes_filter(ranks, settings.alpha, settings.beta)
    if not kept.any():  # A tiny pool has fewer aspects than the filter was set for.
        kept = ranks == int(settings.alpha * len(ranks)) + 1
    order = np.lexsort((-model.weights, ~kept))
    return FilteredAspects(
        Aspects(model.typicality[:, order], model.palettes[order]), int(kept.sum())
    )


def _most_agreed(starts: list[FilteredAspects]) -> FilteredAspects:
    """The start whose top aspect is most like the others'.

    Starts of nearly equal likelihood can differ in which aspect is the largest, so taking the
    likeliest would still leave the picks to luck.
    """
    tops = np.array([start.model.typicality[:, 0] for start in starts])
    tops /= np.linalg.norm(tops, axis=1, keepdims=True)
    return starts[int((tops @ tops.sum(axis=0)).argmax())]
