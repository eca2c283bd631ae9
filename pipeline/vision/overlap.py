"""How large boxes are, and how much they overlap."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def area(corners: Any) -> Any:
    """Of `x0, y0, x1, y1`: four numbers, or four arrays."""
    x0, y0, x1, y1 = corners
    return (x1 - x0) * (y1 - y0)


def iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Give the intersection over union of boxes `x0, y0, x1, y1`, broadcast from (..., 4)."""
    ax0, ay0, ax1, ay1 = np.moveaxis(np.asarray(first, float), -1, 0)
    bx0, by0, bx1, by1 = np.moveaxis(np.asarray(second, float), -1, 0)
    width = np.maximum(np.minimum(ax1, bx1) - np.maximum(ax0, bx0), 0)
    height = np.maximum(np.minimum(ay1, by1) - np.maximum(ay0, by0), 0)
    shared = width * height
    return shared / (area((ax0, ay0, ax1, ay1)) + area((bx0, by0, bx1, by1)) - shared)
