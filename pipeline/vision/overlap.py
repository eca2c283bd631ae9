"""How much boxes overlap."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Give the intersection over union of boxes `x0, y0, x1, y1`, broadcast from (..., 4)."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    return shared / (_area(a) + _area(b) - shared)


def _area(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    return (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)
