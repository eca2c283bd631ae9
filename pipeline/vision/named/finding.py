"""Where a name is in photos, and how well they show it.

A look says what each cell shows. One of `deep`'s descriptors, of either resolution, adds outlines.
"""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.vision.deep.arrays import Array
from pipeline.vision.deep.descriptors import (
    GLANCE,
    Descriptors,
    Head,
    centres,
    cosines,
    head_inputs,
    head_maps,
    mask_boxes,
    region_weights,
)
from pipeline.vision.deep.perceptron import Perceptron
from pipeline.vision.deep.scoring import placement
from pipeline.vision.named.looks import CELLS, Looks, cell_embeddings
from pipeline.vision.named.model import Model
from pipeline.vision.named.words import Matcher

FOUND = np.dtype([("log_odds", "<f4"), ("composition", "<f4"), ("box", "<f4", 4)])
WHOLENESS = 0.4  # how much being whole counts, beside being large and central
AMPLE = 0.45  # of the middle of a photo. Covering much more of it gains nothing.


def find(model: Model, name: Array, looks: Looks, descriptors: Descriptors) -> NDArray[np.void]:
    """A `FOUND` for each photo."""
    patches = descriptors["labels"].shape[1]
    finder = model.at_a_glance if patches == CELLS else model.up_close
    maps = model.heads.logits(cell_inputs(looks))
    inputs = finder_inputs(model.matcher, name, looks, maps, descriptors)
    inside, prominent = patch_chances(finder.patches, inputs)
    coverage = np.average(prominent, axis=1, weights=centrality(patches))
    whole = expit(whole_cues(inside, maps) @ finder.whole[:-1] + finder.whole[-1])

    found = np.zeros(len(looks), FOUND)
    found["log_odds"] = model.matcher.log_odds(looks["embedding"], name)
    found["composition"] = np.log(np.tanh(coverage / AMPLE)) + WHOLENESS * (whole - 1)
    found["box"] = mask_boxes(inside)
    return found


def cell_inputs(looks: Looks) -> Array:
    """What the heads read. The factor brings the embeddings to the size of DINOv2's features."""
    return np.stack([head_inputs(50 * cells, cosines(cells)) for cells in cell_embeddings(looks)])


def finder_inputs(
    matcher: Matcher, name: Array, looks: Looks, maps: Array, descriptors: Descriptors
) -> Array:
    """For each patch: its match, what both networks' heads say of it, and the same of its photo.

    The factors bring each to about the same size.
    """
    patches = descriptors["labels"].shape[1]
    spread, place = spreading(patches), places(patches)
    match, margin = (cells @ spread.T for cells in matcher.compare(cell_embeddings(looks), name))
    smooth = region_means(descriptors, margin)
    both = np.concatenate([spread @ maps, head_maps(descriptors)], axis=-1) / 2
    on_object = expit(both[..., Head.OBJECT] + both[..., len(Head) + Head.OBJECT])
    mask = expit((2 * margin + smooth) / 3) * on_object + 1e-6
    shape = mask / mask.max(axis=1, keepdims=True)
    shortfall = margin - margin.max(axis=1, keepdims=True)
    own = [match / 3 - 2, margin / 3, smooth / 3, shortfall / 3 + 1, 3 * mask - 1, 3 * shape - 1]

    weights = mask / mask.sum(axis=1, keepdims=True)
    of_photo = np.column_stack(
        [
            matcher.cues(looks["embedding"], name) / 3 - [2, 0, 0],
            margin.max(axis=1) / 3,
            3 * mask.mean(axis=1),
            4 * mask_boxes(mask) - 2,
            2 * weights @ place,
            np.einsum("np,nph->nh", weights, both),
        ]
    )
    parts = [np.stack(own, axis=-1), both, 2 * place, 2 * place**2, of_photo[:, None]]
    each_patch = [np.broadcast_to(part, (*mask.shape, part.shape[-1])) for part in parts]
    return np.concatenate(each_patch, axis=-1, dtype=np.float32)


def patch_chances(finder: Perceptron, inputs: Array) -> Array:
    """(2, N, patches): of being in the box of a thing of that name; of a large, central one."""
    return np.moveaxis(expit(finder.logits(inputs)), -1, 0) + 1e-6


def whole_cues(inside: Array, maps: Array) -> Array:
    """What the heads say of the named thing, and how it meets the frame."""
    weights = inside**2 / (inside**2).sum(axis=1, keepdims=True)
    of_cells = weights @ spreading(inside.shape[1])
    return np.column_stack([np.einsum("nc,nch->nh", of_cells, maps), *placement(inside)])


def region_means(descriptors: Descriptors, values: Array) -> Array:
    """Each patch's value averaged over its region, which follows an outline better than a cell."""
    sizes = np.maximum(region_weights(descriptors, np.ones_like(values)), 1)
    means = region_weights(descriptors, values) / sizes
    return np.take_along_axis(means, descriptors["labels"], axis=1)


def places(patches: int) -> Array:
    """The x and y of each patch, from -1 to 1."""
    return 2 * centres(math.isqrt(patches)) - 1


def centrality(patches: int) -> Array:
    return np.exp(-2 * (places(patches) ** 2).sum(axis=1))


@cache
def spreading(patches: int) -> Array:
    """(patches, cells): how each patch's value is interpolated from the cells'."""
    identity = np.eye(GLANCE.side, dtype=np.float32)
    along = cv2.resize(identity, (GLANCE.side, math.isqrt(patches)))
    return np.kron(along, along)
