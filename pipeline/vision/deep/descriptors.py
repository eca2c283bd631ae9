"""A photo's descriptor: what is kept of its features, before its category is known.

A descriptor is one record, of these fields:

token    the class token, whitened against everyday photos, as bytes
regions  the mean of each group of similar patches, likewise
labels   the region of each patch
maps     for each patch, the log-odds of each `Head`
box      the salient object's x0, y0, x1, y1
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, unit
from pipeline.vision.deep.perceptron import Perceptron

Descriptors = NDArray[np.void]

STEPS_A_LOGIT = 16


class Head(IntEnum):
    """What is predicted of each patch, whatever the object. The last five describe its object."""

    OBJECT = 0  # it lies in some object's box
    SALIENT = 1  # it lies in the box of the photo's one object
    PROMINENT = 2  # large and central
    CUT = 3  # cut off
    ALONE = 4  # the only one of its kind in the photo
    AREA = 5
    OFF_CENTRE = 6


class Resolution(NamedTuple):
    """How finely a photo is described."""

    side: int  # patches
    regions: int

    def record(self, width: int) -> np.dtype[np.void]:
        """The layout of a descriptor, for features of this width."""
        patches = self.side**2
        return np.dtype(
            [
                ("token", "i1", width),
                ("regions", "i1", (self.regions, width)),
                ("labels", "u1", patches),
                ("maps", "i1", (patches, len(Head))),
                ("box", "<f2", 4),
            ]
        )


GLANCE = Resolution(side=7, regions=6)
CLOSE = Resolution(side=16, regions=32)


class Whitening(NamedTuple):
    """Whitens features, so that what all photos share counts for little."""

    mean: Array
    matrix: Array

    def apply(self, features: Array) -> Array:
        return unit((features - self.mean) @ self.matrix)


class Encoder(NamedTuple):
    """Turns a network's features into a descriptor."""

    resolution: Resolution
    heads: Perceptron
    token_whitening: Whitening
    patch_whitening: Whitening

    def encode(self, features: Array) -> Descriptors:
        """From (1 + patches, width) features, an array of one record."""
        from scipy.special import expit

        token, patches = features[0], features[1:]
        affinity = cosines(patches)
        labels = group_patches(affinity, self.resolution.regions)
        members = labels == np.arange(self.resolution.regions)[:, None]
        means = (members / np.maximum(members.sum(axis=1, keepdims=True), 1)).astype("f4") @ patches
        maps = self.heads.logits(head_inputs(patches, affinity))
        salience = maps[:, Head.SALIENT]

        descriptor = np.zeros(1, self.resolution.record(len(token)))
        descriptor["token"] = quantise(self.token_whitening.apply(token))
        descriptor["regions"] = quantise(self.patch_whitening.apply(means))
        descriptor["regions"][0, ~members.any(axis=1)] = 0  # regions without a patch
        descriptor["labels"] = labels
        descriptor["maps"] = np.rint(maps * STEPS_A_LOGIT).clip(-127, 127)
        # Patches that look alike are mostly on the same side of the object's outline.
        smoothed = (salience + affinity_weights(affinity) @ salience) / 2
        descriptor["box"] = mask_boxes(expit(smoothed))
        return descriptor


def cosines(patches: Array) -> Array:
    """How alike each pair of a photo's patches is, from -1 to 1."""
    directions = unit(patches - patches.mean(axis=0))
    return directions @ directions.T


def affinity_weights(affinity: Array) -> Array:
    """For each patch, weights on the patches like it: a rough mask of its object."""
    from scipy.special import softmax

    return softmax(5 * affinity, axis=1)


def head_inputs(patches: Array, affinity: Array) -> Array:
    """Each patch's features and place, and the place, spread and reach of those like it.

    The factors bring each to about the same size.
    """
    side = math.isqrt(len(patches))
    place, weights = 2 * centres(side) - 1, affinity_weights(affinity)
    middle = weights @ place
    spread = weights @ place**2 - middle**2
    masks = affinity.clip(0).reshape(-1, side, side)
    edges = np.stack([masks[:, 0], masks[:, -1], masks[:, :, 0], masks[:, :, -1]], axis=1)
    area = masks.mean(axis=(1, 2))[:, None]
    shape = [6 * np.abs(middle), 10 * spread - 2, 4 * edges.max(axis=2) - 1, 20 * area - 2]
    return np.hstack([patches / 2, 3 * place, 3 * place**2, *shape])


def centres(side: int) -> Array:
    """The x and y of each patch's centre, as fractions of the photo."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    return np.column_stack([np.tile(steps, side), np.repeat(steps, side)])


def group_patches(affinity: Array, count: int) -> NDArray[np.intp]:
    """Spherical k-means from the patches' cosines, seeded with those farthest apart."""
    seeds = [len(affinity) // 2]
    while len(seeds) < count:
        seeds.append(int(affinity[seeds].max(axis=0).argmin()))
    labels = affinity[seeds].argmax(axis=0)
    for _ in range(3):
        members = (labels == np.arange(count)[:, None]).astype(np.float32)
        totals = members @ affinity
        lengths = np.sqrt(np.abs((totals * members).sum(axis=1, keepdims=True)) + 1e-6)
        labels = (totals / lengths).argmax(axis=0)
    return labels


def mask_boxes(masks: Array) -> Array:
    """The (..., 4) boxes around (..., patches) soft masks. A faint row counts for part of one."""
    side = math.isqrt(masks.shape[-1])
    grid = masks.reshape(*masks.shape[:-1], side, side)
    profiles = np.stack([grid.max(axis=-2), grid.max(axis=-1)], axis=-2)
    filled = np.clip(2 * profiles / profiles.max(axis=-1, keepdims=True) - 0.8, 0, 1)
    starts = 1 - np.maximum.accumulate(filled, axis=-1).mean(axis=-1)
    ends = np.maximum.accumulate(filled[..., ::-1], axis=-1).mean(axis=-1)
    return np.concatenate([starts, ends], axis=-1)


def head_maps(descriptors: Descriptors) -> Array:
    return descriptors["maps"].astype(np.float32) / STEPS_A_LOGIT


def region_weights(descriptors: Descriptors, patch_weights: Array) -> Array:
    """Sum (N, patches) weights within each region."""
    members = descriptors["labels"][..., None] == np.arange(descriptors["regions"].shape[1])
    return (patch_weights[..., None] * members).sum(axis=1)


def quantise(directions: Array) -> Array:
    """Scale and round each vector to fill the range of a signed byte."""
    return np.rint(127 * directions / (np.abs(directions).max(axis=-1, keepdims=True) + 1e-9))
