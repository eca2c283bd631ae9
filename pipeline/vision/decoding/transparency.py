"""Laying a picture with transparency over a ground on which it shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

GROUNDS = (255, 32, 128)  # grey levels, in order of preference
FAINT = 40  # a difference from the ground of no more than this is hard to see
MOST_LOST = 0.1
SAMPLE_SIDE = 256


def flattened(picture: Image.Image) -> Image.Image:
    """The picture as L or RGB."""
    layer = picture if picture.mode in ("LA", "RGBA") else picture.convert("RGBA")
    mode = layer.mode[:-1]
    sheet = Image.new(mode, layer.size, (ground_for(layer),) * len(mode))
    sheet.paste(layer, mask=layer)
    return sheet


def ground_for(layer: Image.Image) -> int:
    """White, unless much of the outline would vanish into it. Then dark grey, or middle grey.

    Only the outline counts, since white inside a darker shape shows on any ground.
    """
    size = min(layer.width, SAMPLE_SIDE), min(layer.height, SAMPLE_SIDE)
    sample = layer.resize(size, Image.Resampling.NEAREST)
    alpha = np.asarray(sample.getchannel("A"))
    if alpha.min() == alpha.max():
        return GROUNDS[0]
    outline = alpha - _least_around(alpha)
    brightness = np.asarray(sample.convert("L"), np.int16)
    lost = {}
    for ground in GROUNDS:
        is_unseen = (alpha == 0) | (np.abs(brightness - ground) <= FAINT)
        # A thin pale fringe, as cut-outs have, is no loss.
        lost[ground] = outline[_least_around(is_unseen)].sum() / outline.sum()
        if lost[ground] <= MOST_LOST:
            break
    return min(lost, key=lost.__getitem__)


def _least_around(values: NDArray[Any]) -> NDArray[Any]:
    """The minimum of each value and its eight neighbours."""
    padded = np.pad(values, 1, mode="edge")
    rows = np.minimum(np.minimum(padded[:-2], padded[2:]), padded[1:-1])
    return np.minimum(np.minimum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1])
