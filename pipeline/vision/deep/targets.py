"""What labelled boxes say about a photo and each of its patches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array
from pipeline.vision.deep.descriptors import Head, centres
from pipeline.vision.overlap import area

LEAST_AREA, MOST_OFF_CENTRE = 0.25, 0.2  # of a prominent object, as fractions of the photo


class Objects(NamedTuple):
    """The objects in one photo."""

    boxes: Array  # (N, 4)
    labels: NDArray[np.str_]  # "" where unknown
    cut: Array  # 1, 0, or NaN where unknown

    @property
    def areas(self) -> Array:
        return area(self.boxes.T)

    @property
    def off_centre(self) -> Array:
        return np.abs((self.boxes[:, 2:] + self.boxes[:, :2]) / 2 - 0.5).max(axis=1)

    @property
    def prominent(self) -> NDArray[np.bool_]:
        return (self.areas >= LEAST_AREA) & (self.off_centre <= MOST_OFF_CENTRE)


def patch_targets(objects: Objects, side: int) -> tuple[Array, Array]:
    """Each patch's target and weight for each head, both (patches, heads)."""
    points, low, high = centres(side)[:, None], objects.boxes[:, :2], objects.boxes[:, 2:]
    shared = np.minimum(points + 0.5 / side, high) - np.maximum(points - 0.5 / side, low)
    covered = (shared.clip(0) * side).prod(axis=2)
    # A box's corners are often background, so a patch belongs to the box that it is deepest in.
    near, far = np.sort([points - low, high - points], axis=0)
    depth = np.sqrt((near / far).clip(0).prod(axis=2)) * covered
    owner = depth.argmax(axis=1)
    same_kind = (objects.labels == objects.labels[:, None]).sum(axis=1)

    values = {
        Head.OBJECT: covered.max(axis=1),
        Head.SALIENT: covered[:, 0] if len(low) == 1 else np.full(side**2, np.nan),
        Head.PROMINENT: objects.prominent[owner],
        Head.CUT: objects.cut[owner],
        Head.ALONE: np.where(objects.labels == "", np.nan, same_kind == 1)[owner],
        Head.AREA: objects.areas[owner],
        Head.OFF_CENTRE: 2 * objects.off_centre[owner],
    }
    targets = np.column_stack([values[head] for head in Head]).astype(np.float32)
    weights = np.isfinite(targets).astype(np.float32)
    weights[:, Head.SALIENT] *= 2
    weights[:, Head.PROMINENT :] *= np.sqrt(depth.max(axis=1, keepdims=True))
    return np.nan_to_num(targets), weights
