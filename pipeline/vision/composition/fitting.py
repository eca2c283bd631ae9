"""Fit the composition model to photos whose object, and perhaps sky, someone has boxed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from pipeline.vision.composition.cues import GRID, cue_table
from pipeline.vision.composition.layouts import (
    GROUPS,
    IS_CONTRAST,
    LEVELS,
    LayoutSet,
    all_layouts,
    factor_groups,
    factor_levels,
)
from pipeline.vision.composition.model import CompositionModel, NaiveBayes
from pipeline.vision.overlap import iou

FOLDS = 5
RIGHT, WRONG, CANDIDATES = 3, 20, 500  # Layouts of each kind drawn from one photo.
WRONG_BELOW = 0.5  # The IoU with the object under which a layout is wrong.
SKY_SHARE = 0.2  # The paper adds a sky region for 100 of its 500 photos.
LEVEL_BLUR, PLACE_BLUR = 2.0, 0.08 * GRID
FLOOR = 1e-4
IOU_SOFTNESS = 0.05  # A candidate with this much less IoU is e times less right.


class Example(NamedTuple):
    """A photo with a box round its object, its sky or both, in fractions."""

    name: str
    rgb: NDArray[np.uint8]
    box: Sequence[float] | None
    sky: Sequence[float] | None = None


class _Sample(NamedTuple):
    """An example's cues, and the layouts that it teaches with."""

    table: NDArray[np.float32]
    right: NDArray[np.intp]
    wrong: NDArray[np.intp]
    candidates: NDArray[np.intp]
    overlaps: NDArray[np.float64]  # of the candidates with the object


def fit(
    examples: Sequence[Example], bins: int = 11, bars: int = 5, seed: int = 0
) -> CompositionModel:
    """Count the factors' levels, then weigh their groups on photos left out of the counts.

    Without any marked sky, a strip above the object stands in for it in a fifth of the photos.
    """
    rng = np.random.default_rng(seed)
    if not any(example.sky for example in examples):
        examples = _with_strips_for_sky(examples)
    samples = [_sample(example, cue_table(example.rgb, bins, bars), rng) for example in examples]
    samples.sort(key=lambda one: not len(one.right))  # Every fold then gets its share of objects.

    evidence, overlaps = [], []
    for fold in range(FOLDS):
        bayes = _count([one for index, one in enumerate(samples) if index % FOLDS != fold])
        for one in samples[fold::FOLDS]:
            if len(one.candidates):
                evidence.append(bayes.evidence(one.table, LayoutSet(one.candidates)))
                overlaps.append(one.overlaps)

    bayes = _count(samples)
    weights = _group_weights(np.array(evidence, np.float64), np.array(overlaps))
    names = np.array([example.name for example in examples])
    return CompositionModel(bayes.factors, bayes.places, weights, bars, names)


def _with_strips_for_sky(examples: Sequence[Example]) -> list[Example]:
    tops = np.array([example.box[1] if example.box else 0 for example in examples])
    roomiest = set(np.argsort(-tops, kind="stable")[: int(SKY_SHARE * len(examples))])
    return [
        example._replace(sky=(0, 0, 1, top)) if index in roomiest and top > 0 else example
        for index, (example, top) in enumerate(zip(examples, tops, strict=True))
    ]


def _sample(example: Example, table: NDArray[np.float32], rng: np.random.Generator) -> _Sample:
    layouts = all_layouts()
    skies = layouts[:0]
    if example.sky:
        # A sky counts as much as all the random wrong layouts, since the paper draws only one.
        skies = np.tile(layouts[iou(layouts / GRID, example.sky).argmax()], (WRONG, 1))
    if not example.box:
        return _Sample(table, layouts[:0], skies, layouts[:0], np.empty(0))
    overlaps = iou(layouts / GRID, example.box)
    right = layouts[np.argsort(-overlaps, kind="stable")[:RIGHT]]
    wrong = rng.choice(layouts[overlaps < WRONG_BELOW], WRONG)
    candidates = rng.choice(all_layouts(0.1, 0.95), CANDIDATES)
    return _Sample(
        table, right, np.vstack([wrong, skies]), candidates, iou(candidates / GRID, example.box)
    )


def _count(samples: Sequence[_Sample]) -> NaiveBayes:
    right = np.vstack([factor_levels(one.table, one.right) for one in samples])
    wrong = np.vstack([factor_levels(one.table, one.wrong) for one in samples])
    factors = np.log(_level_shares(right) / _level_shares(wrong))
    contrasts = IS_CONTRAST[factor_groups(len(factors))]
    factors[contrasts] = _normal_log_ratios(right[:, contrasts], wrong[:, contrasts])

    places = np.zeros((GRID + 1,) * 4)
    np.add.at(places, tuple(np.concatenate([one.right for one in samples]).T), 1)
    places = gaussian_filter(places, PLACE_BLUR)
    against_uniform = places / places.sum() * len(all_layouts()) + 0.01
    return NaiveBayes(_stored(factors), _stored(np.log(against_uniform)))


def _level_shares(levels: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Give each factor's smoothed histogram of levels, (F, LEVELS)."""
    counts = np.array([np.bincount(one, minlength=LEVELS) for one in levels.T])
    return gaussian_filter1d(counts / counts.sum(axis=1, keepdims=True), LEVEL_BLUR) + FLOOR


def _normal_log_ratios(right: NDArray[np.uint8], wrong: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Give each factor's evidence, (F, LEVELS), from two normal distributions of one variance.

    Histograms would say nothing for a contrast higher or lower than any that they had seen.
    """
    slopes = (right.mean(0) - wrong.mean(0)) / ((right.var(0) + wrong.var(0)) / 2 + 1)
    middles = (right.mean(0) + wrong.mean(0)) / 2
    return slopes[:, None] * (np.arange(LEVELS) - middles[:, None])


def _group_weights(
    evidence: NDArray[np.float64], overlaps: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Make the layouts nearest each photo's box the likeliest among its candidates, (N, G, L)."""
    wanted = np.einsum("ngl,nl->g", evidence, softmax(overlaps / IOU_SOFTNESS, axis=1))

    def loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        fits = weights @ evidence
        expected = np.einsum("ngl,nl->g", evidence, softmax(fits, axis=1))
        loss = logsumexp(fits, axis=1).sum() - wanted @ weights + weights @ weights
        return loss, expected - wanted + 2 * weights

    start, bounds = np.zeros(len(GROUPS)), [(0, None)] * len(GROUPS)
    return _stored(minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-12).x)


def _stored(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """Round to 256ths, so that machines fit the same model and add its evidence exactly."""
    return (np.rint(values * 256) / 256 + 0.0).astype(np.float32)
