"""Fitting a model to photos with labelled boxes.

Labels only say which boxes are of one kind. They make training pools, half on topic, and the
scorers learn from what the cues say there; no label is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.deep.descriptors import (
    CLOSE,
    GLANCE,
    Descriptors,
    Encoder,
    Resolution,
    Whitening,
    cosines,
    head_inputs,
)
from pipeline.vision.deep.logistic import fit_logistic
from pipeline.vision.deep.model import Model
from pipeline.vision.deep.perceptron import fit_perceptron
from pipeline.vision.deep.scoring import Scorer, measure_cues
from pipeline.vision.deep.senses import PhotoVectors, Sense, find_senses
from pipeline.vision.deep.targets import Objects, patch_targets

PATCHES_A_PHOTO = 49
FEWEST_PHOTOS, FEWEST_PROMINENT, MOST_PHOTOS = 20, 5, 300  # of a label, in its training pool
TOKEN_SHRINKAGE, PATCH_SHRINKAGE = 2.0, 0.5
RIDGE = 0.005


class TrainingPool(NamedTuple):
    """A pool whose answers are known."""

    rows: Rows
    prominent: NDArray[np.bool_]
    whole: NDArray[np.bool_]


class PatchSample(NamedTuple):
    """Patches drawn from the photos, to fit an encoder on."""

    inputs: Array  # to the heads
    targets: Array
    weights: Array
    features: Array  # of a quarter of them, which is enough for whitening


def fit(photos: Sequence[Objects], glances: Array, closes: Array, signature: Array) -> Model:
    """Fit to each photo's objects, and its features at both resolutions."""
    pools = training_pools(photos)
    glance, close = fit_encoder(GLANCE, photos, glances), fit_encoder(CLOSE, photos, closes)
    at_a_glance, up_close = encode_all(glance, glances), encode_all(close, closes)
    senses = [find_senses(PhotoVectors.of(at_a_glance[pool.rows])) for pool in pools]
    return Model(
        glance_encoder=glance,
        glance_scorer=fit_scorer(at_a_glance, pools, senses),
        close_encoder=close,
        close_scorer=fit_scorer(up_close, pools, senses),
        signature=signature,
    )


def training_pools(photos: Sequence[Objects]) -> list[TrainingPool]:
    rng = np.random.default_rng(0)
    labels = sorted({str(label) for photo in photos for label in photo.labels} - {""})
    labelled = np.array([(photo.labels != "").all() for photo in photos])
    pools = []
    for label in labels:
        shown, prominent, whole = np.array([answers(photo, label) for photo in photos]).T
        on_topic = rng.permutation(np.flatnonzero(shown))[:MOST_PHOTOS]
        off_topic = rng.permutation(np.flatnonzero(labelled & ~shown))[: len(on_topic)]
        if len(off_topic) >= FEWEST_PHOTOS and prominent[on_topic].sum() >= FEWEST_PROMINENT:
            rows = np.concatenate([on_topic, off_topic])
            pools.append(TrainingPool(rows, prominent[rows], whole[rows]))
    if not pools:
        raise UserError(
            f"Fitting needs a label that is in {FEWEST_PHOTOS} photos, large and central in "
            f"{FEWEST_PROMINENT} of them, and absent from {FEWEST_PHOTOS} more; add photos."
        )
    return pools


def answers(photo: Objects, label: str) -> tuple[np.bool_, ...]:
    """Whether the photo shows the label, shows it prominently, and shows it whole too."""
    shown = photo.labels == label
    prominent = shown & photo.prominent
    return shown.any(), prominent.any(), (prominent & (photo.cut != 1)).any()


def fit_encoder(resolution: Resolution, photos: Sequence[Objects], features: Array) -> Encoder:
    sample = sample_patches(resolution, photos, features)
    return Encoder(
        resolution,
        heads=fit_perceptron(sample.inputs, sample.targets, sample.weights, seed=0),
        token_whitening=fit_whitening(features[:, 0], TOKEN_SHRINKAGE),
        patch_whitening=fit_whitening(sample.features, PATCH_SHRINKAGE),
    )


def sample_patches(
    resolution: Resolution, photos: Sequence[Objects], features: Array
) -> PatchSample:
    rng = np.random.default_rng(0)
    samples = []
    for objects, tokens in zip(photos, features, strict=True):
        patches = tokens[1:].astype(np.float32)
        chosen = rng.permutation(len(patches))[:PATCHES_A_PHOTO]
        inputs = head_inputs(patches, cosines(patches))[chosen].astype(np.float16)
        targets, weights = patch_targets(objects, resolution.side)
        samples.append(PatchSample(inputs, targets[chosen], weights[chosen], patches[chosen[::4]]))
    return PatchSample(*map(np.concatenate, zip(*samples, strict=True)))


def fit_whitening(features: Array, shrinkage: float) -> Whitening:
    """Whitening that keeps the features' axes, so both resolutions can share a sense."""
    variances, axes = np.linalg.eigh(np.cov(features.T))
    matrix = axes / np.sqrt(variances + shrinkage * variances.mean()) @ axes.T
    return Whitening(features.mean(axis=0, dtype=np.float32), matrix.astype(np.float32))


def encode_all(encoder: Encoder, features: Array) -> Descriptors:
    return np.concatenate([encoder.encode(photo.astype(np.float32)) for photo in features])


def fit_scorer(
    descriptors: Descriptors, pools: Sequence[TrainingPool], senses: Sequence[list[Sense]]
) -> Scorer:
    """Every pool counts alike, however many photos its label has."""
    cues = np.concatenate(
        [
            measure_cues(descriptors[pool.rows], own).values
            for pool, own in zip(pools, senses, strict=True)
        ]
    )
    prominent = np.concatenate([pool.prominent for pool in pools])
    whole = np.concatenate([pool.whole for pool in pools])
    sizes = np.array([len(pool.rows) for pool in pools])
    among_all = np.repeat(1 / sizes, sizes)
    among_prominent = np.repeat([1 / (10 + pool.prominent.sum()) for pool in pools], sizes)
    return Scorer(
        fit_logistic(cues, prominent, among_all, RIDGE),
        fit_logistic(cues[prominent], whole[prominent], among_prominent[prominent], 5 * RIDGE),
    )
