"""How iconic a photo is: cues from its descriptor and the pool's senses, and their score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit

from pipeline.vision.deep.arrays import Array
from pipeline.vision.deep.descriptors import Descriptors, Head, centres, head_maps, mask_boxes
from pipeline.vision.deep.senses import PhotoVectors, Sense
from pipeline.vision.overlap import area

WHOLENESS = 0.15  # how much being whole counts, beside being large and central
STEEPNESS = 10  # log-odds of being on topic, for a relevance of 1


class Cues(NamedTuple):
    """Photos, each measured against the sense that it fits best."""

    sense: NDArray[np.intp]
    relevance: Array  # above 0 for a photo that is on topic
    values: Array  # (N, cues)


class Scorer(NamedTuple):
    """Two logistic regressions on the cues: a weight for each, then a constant."""

    prominent: Array  # the category's object is there, large and central
    whole: Array  # given that, it is not cut off

    def score(self, cues: Array) -> Array:
        prominent, whole = (log_expit(cues @ weights[:-1] + weights[-1]) for weights in self)
        return prominent + WHOLENESS * whole


def on_topic(relevance: Array) -> Array:
    """The log of the chance that a photo shows the category and not a near relative."""
    return log_expit(STEEPNESS * relevance)


def measure_cues(descriptors: Descriptors, senses: Sequence[Sense]) -> Cues:
    photos, rows = PhotoVectors.of(descriptors), np.arange(len(descriptors))
    matches = np.stack([photos.regions @ sense.detector for sense in senses])
    margins = photos.margins(senses)
    sense = margins.argmax(axis=0)
    match = np.take_along_axis(matches[sense, rows], descriptors["labels"], axis=1)

    maps = head_maps(descriptors)
    mask = expit(8 * (match - 0.5)) * expit(maps[..., Head.OBJECT])
    salience = expit(maps[..., Head.SALIENT]) ** 2
    relevances = [match.max(axis=1), np.average(match, axis=1, weights=salience)]
    cues = [
        *(log_expit(6 * (relevance - 0.6)) for relevance in relevances),
        *np.einsum("np,nph->hn", mask / mask.sum(axis=1, keepdims=True), maps),
        *placement(mask),
    ]
    return Cues(sense, margins[sense, rows], np.column_stack(cues))


def placement(masks: Array) -> list[Array]:
    """The size and place of (N, patches) masks, and how they meet the frame."""
    side = math.isqrt(masks.shape[1])
    boxes = mask_boxes(masks)
    off_centre = np.abs(boxes[:, 2:] + boxes[:, :2] - 1).max(axis=1)
    shapes = masks / masks.max(axis=1, keepdims=True)
    at_frame = np.abs(centres(side) - 0.5).max(axis=1) > 0.5 - 1 / side
    return [
        np.log(masks.mean(axis=1)),
        log_expit(12 * (area(boxes.T) - 0.3)),
        off_centre**2,
        shapes[:, at_frame].mean(axis=1),
        shapes[:, at_frame].max(axis=1),
    ]
