"""Where a name is in photos that have a look and a glance, and how well they show it."""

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
from pipeline.vision.deep.scoring import placement
from pipeline.vision.named.looks import Looks, cell_embeddings
from pipeline.vision.named.model import Model
from pipeline.vision.named.words import Matcher

FOUND = np.dtype([("log_odds", "<f4"), ("composition", "<f4"), ("box", "<f4", 4)])
WHOLENESS = 0.3  # how much being whole counts, beside being large and central
AMPLE = 0.5  # of the middle of a photo. Covering more of it gains less and less.
PLACES = 2 * centres(GLANCE.side) - 1
CENTRALITY = np.exp(-2 * (PLACES**2).sum(axis=1))


def find(model: Model, name: Array, looks: Looks, glances: Descriptors) -> NDArray[np.void]:
    """A `FOUND` for each photo."""
    maps = cell_maps(model.heads, looks)
    inputs = finder_inputs(model.matcher, name, looks, maps, glances)
    inside, prominent = cell_chances(model.finder, inputs)
    coverage = np.average(prominent, axis=1, weights=CENTRALITY)
    whole = log_expit(whole_cues(inside, maps) @ model.whole[:-1] + model.whole[-1])

    found = np.zeros(len(looks), FOUND)
    found["log_odds"] = model.matcher.log_odds(looks["embedding"], name)
    found["composition"] = np.log(coverage / (coverage + AMPLE)) + WHOLENESS * whole
    found["box"] = mask_boxes(inside)
    return found


def cell_chances(finder: Perceptron, inputs: Array) -> Array:
    """(2, N, cells): that a cell is in the box of a thing of that name; of a large, central one."""
    return np.moveaxis(expit(finder.logits(inputs)), -1, 0) + 1e-6


def whole_cues(inside: Array, maps: Array) -> Array:
    """What the heads say of the named thing, and how it meets the frame."""
    weights = inside**2 / (inside**2).sum(axis=1, keepdims=True)
    return np.column_stack([np.einsum("nc,nch->nh", weights, maps), *placement(inside)])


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
