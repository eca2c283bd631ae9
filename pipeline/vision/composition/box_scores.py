"""How well predicted boxes match people's, on photos that no model was fitted on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import t as student

from pipeline.vision.composition.fitting import Example
from pipeline.vision.composition.model import CompositionModel
from pipeline.vision.overlap import iou

HIT = 0.5  # The IoU at which a box counts as having found its object.


def compare(
    new: CompositionModel,
    baseline: CompositionModel,
    training: Sequence[Example],
    testing: Sequence[Example],
) -> dict[str, Any]:
    """Score two models, and the training photos' median box, on two or more test photos.

    Each of the three has its `boxes`, their `overlaps`, the `mean` and the share of `hits`.
    `gain` is the new model's mean IoU less the baseline's, between its 95% paired t limits.
    """
    truth = np.array([example.box for example in testing])
    median = np.median([example.box for example in training if example.box], axis=0)
    scores = {
        "new": _score([new.compose(example.rgb).box for example in testing], truth),
        "baseline": _score([baseline.compose(example.rgb).box for example in testing], truth),
        "constant": _score(np.broadcast_to(median, truth.shape), truth),
    }
    gains = np.subtract(scores["new"]["overlaps"], scores["baseline"]["overlaps"])
    margin = student.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    return {**scores, "gain": (gains.mean() + np.array([-margin, 0, margin])).tolist()}


def _score(boxes: ArrayLike, truth: ArrayLike) -> dict[str, Any]:
    overlaps = iou(boxes, truth)
    return {
        "boxes": np.asarray(boxes).tolist(),
        "overlaps": overlaps.tolist(),
        "mean": float(overlaps.mean()),
        "hits": float((overlaps >= HIT).mean()),
    }
