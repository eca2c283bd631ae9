"""Fitting a model to photos with labelled boxes.

Labels only say which boxes are of one kind. They make practice pools, half on topic, and the
mixers learn from what the cues say there; no label is kept.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.vision.deep.descriptors import (
    CLOSE,
    GLANCE,
    Background,
    Detail,
    Eye,
    Looks,
    cosines,
    head_inputs,
)
from pipeline.vision.deep.model import Model, Pass
from pipeline.vision.deep.perceptron import Array, fit_logistic, fit_perceptron
from pipeline.vision.deep.scoring import Mixer, read
from pipeline.vision.deep.senses import Evidence, Sense, find_senses
from pipeline.vision.deep.targets import Objects, patch_targets

PATCHES_A_PHOTO = 49
FEWEST_PHOTOS, FEWEST_PROMINENT, MOST_PHOTOS = 20, 5, 300  # of a label, in its practice pool
TOKEN_SHRINKAGE, PATCH_SHRINKAGE = 2.0, 0.5
RIDGE = 0.005


class Practice(NamedTuple):
    """A pool whose answers are known."""

    rows: NDArray[np.intp]
    prominent: NDArray[np.bool_]
    whole: NDArray[np.bool_]


def fit(photos: Sequence[Objects], glances: Array, closes: Array, signature: Array) -> Model:
    """Fit to each photo's objects, and its features at both levels of detail."""
    pools = practice_pools(photos)
    glance, close = fit_eye(GLANCE, photos, glances), fit_eye(CLOSE, photos, closes)
    first, second = look_at(glance, glances), look_at(close, closes)
    senses = [find_senses(Evidence.of(first[pool.rows])) for pool in pools]
    return Model(
        Pass(glance, fit_mixer(first, pools, senses)),
        Pass(close, fit_mixer(second, pools, senses)),
        signature,
    )


def practice_pools(photos: Sequence[Objects]) -> list[Practice]:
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
            pools.append(Practice(rows, prominent[rows], whole[rows]))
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


def fit_eye(detail: Detail, photos: Sequence[Objects], features: Array) -> Eye:
    inputs, targets, weights, patches = (
        np.concatenate(part) for part in zip(*sample_patches(detail, photos, features), strict=True)
    )
    return Eye(
        detail,
        fit_perceptron(inputs, targets, weights, seed=0),
        fit_background(features[:, 0], TOKEN_SHRINKAGE),
        fit_background(patches, PATCH_SHRINKAGE),
    )


def sample_patches(
    detail: Detail, photos: Sequence[Objects], features: Array
) -> Iterator[tuple[Array, ...]]:
    rng = np.random.default_rng(0)
    for objects, tokens in zip(photos, features, strict=True):
        patches = tokens[1:].astype(np.float32)
        chosen = rng.permutation(len(patches))[:PATCHES_A_PHOTO]
        inputs = head_inputs(patches, cosines(patches))[chosen].astype(np.float16)
        targets, weights = patch_targets(objects, detail.side)
        yield inputs, targets[chosen], weights[chosen], patches[chosen[::4]]


def fit_background(features: Array, shrinkage: float) -> Background:
    """Whitening that keeps the features' axes, so both levels of detail can share a sense."""
    variances, axes = np.linalg.eigh(np.cov(features.T))
    whitening = axes / np.sqrt(variances + shrinkage * variances.mean()) @ axes.T
    return Background(features.mean(axis=0, dtype=np.float32), whitening.astype(np.float32))


def look_at(eye: Eye, features: Array) -> Looks:
    return np.concatenate([eye.look(photo.astype(np.float32)) for photo in features])


def fit_mixer(looks: Looks, pools: Sequence[Practice], senses: Sequence[list[Sense]]) -> Mixer:
    """Every pool counts alike, however many photos its label has."""
    cues = np.concatenate(
        [read(looks[pool.rows], own).cues for pool, own in zip(pools, senses, strict=True)]
    )
    _, prominent, whole = (np.concatenate(part) for part in zip(*pools, strict=True))
    sizes = np.array([len(pool.rows) for pool in pools])
    among_all = np.repeat(1 / sizes, sizes)
    among_prominent = np.repeat([1 / (10 + pool.prominent.sum()) for pool in pools], sizes)
    return Mixer(
        fit_logistic(cues, prominent, among_all, RIDGE),
        fit_logistic(cues[prominent], whole[prominent], among_prominent[prominent], 5 * RIDGE),
    )
