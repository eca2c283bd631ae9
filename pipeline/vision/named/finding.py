"""Where a name is in photos that have a look and a glance, and how well they show it."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit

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
from pipeline.vision.named.looks import Looks, cell_embeddings
from pipeline.vision.named.model import Model
from pipeline.vision.named.words import Matcher

FOUND = np.dtype([("log_odds", "<f4"), ("composition", "<f4"), ("box", "<f4", 4)])
WHOLENESS = 0.6  # how much being whole counts, beside being large and central
PLACES = 2 * centres(GLANCE.side) - 1
CENTRALITY = np.exp(-2 * (PLACES**2).sum(axis=1))


class Finding(IntEnum):
    """What is predicted of each cell, once the name is known."""

    INSIDE = 0  # it lies in the box of a thing of that name
    PROMINENT = 1  # in that of a large and central one
    WHOLE = 2  # given that, the thing is not cut off


def find(model: Model, name: Array, looks: Looks, glances: Descriptors) -> NDArray[np.void]:
    """A `FOUND` for each photo."""
    maps = cell_maps(model.heads, looks)
    logits = model.finder.logits(finder_inputs(model.matcher, name, looks, maps, glances))
    inside = expit(logits[..., Finding.INSIDE]) + 1e-6
    coverage = np.average(expit(logits[..., Finding.PROMINENT]), axis=1, weights=CENTRALITY)
    whole = np.average(logits[..., Finding.WHOLE], axis=1, weights=inside**2)

    found = np.zeros(len(looks), FOUND)
    found["log_odds"] = model.matcher.log_odds(looks["embedding"], name)
    found["composition"] = np.log(coverage + 1e-9) + WHOLENESS * log_expit(whole)
    found["box"] = mask_boxes(inside)
    return found


def cell_inputs(looks: Looks) -> Array:
    """What the heads read. The factor brings the embeddings to the size of DINOv2's features."""
    return np.stack([head_inputs(50 * cells, cosines(cells)) for cells in cell_embeddings(looks)])


def cell_maps(heads: Perceptron, looks: Looks) -> Array:
    return heads.logits(cell_inputs(looks))


def finder_inputs(
    matcher: Matcher, name: Array, looks: Looks, maps: Array, glances: Descriptors
) -> Array:
    """For each cell: its match, what both networks' heads say of it, and the same of its photo.

    The factors bring each to about the same size.
    """
    match, margin = matcher.compare(cell_embeddings(looks), name)
    smooth = region_means(glances, margin)
    both = np.concatenate([maps, head_maps(glances)], axis=-1) / 2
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
            2 * weights @ PLACES,
            np.einsum("nc,nch->nh", weights, both),
        ]
    )
    parts = [np.stack(own, axis=-1), both, 2 * PLACES, 2 * PLACES**2, of_photo[:, None]]
    spread = [np.broadcast_to(part, (*mask.shape, part.shape[-1])) for part in parts]
    return np.concatenate(spread, axis=-1, dtype=np.float32)


def region_means(glances: Descriptors, values: Array) -> Array:
    """Each cell's value averaged over its region, which follows an outline better than a look."""
    sizes = np.maximum(region_weights(glances, np.ones_like(values)), 1)
    return np.take_along_axis(region_weights(glances, values) / sizes, glances["labels"], axis=1)
