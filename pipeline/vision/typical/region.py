"""The object region: the inner pixels whose colours are unlike the border's."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pipeline.vision.typical.colours import count_colours
from pipeline.vision.typical.records import SIDE, pack

BORDER = SIDE // 16
INNER = np.pad(np.ones((SIDE - 2 * BORDER,) * 2, bool), BORDER)
LIGHTNESS = 0.3  # Light and shade vary within one surface, so they count for less than hue.
SMALLEST_CONTRAST = 2.0  # In 8-bit Lab units; anything fainter is compression noise.
SHARE_OF_OTSU = 0.75  # Otsu's threshold keeps only the object's most striking part.
LIKELY = 0.4  # The likeness to the core at which a pixel joins the region.
SMALLEST_PART = 0.2  # Of the largest part's area.

_offsets = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE - 0.5
CENTRALITY = np.exp(-3 * np.add.outer(_offsets**2, _offsets**2)) * INNER


def measure(picture: Image.Image) -> bytes:
    """Everything that the aspect model needs of one photo, packed for `records`."""
    rgb = np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX))
    region = object_region(rgb)
    inside, border = count_colours(rgb[region]), count_colours(rgb[~INNER])
    return pack(inside, border, bounds(region), region)


def object_region(rgb: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Mark the object in a (SIDE, SIDE, 3) picture; nothing, if nothing stands out.

    The pixels least like the border are the object's core, and the region is whatever has the
    core's colours. Both steps favour the centre.
    """
    contrast = cv2.GaussianBlur(_unlikeness(rgb), (0, 0), 1) * CENTRALITY
    if contrast.max() < SMALLEST_CONTRAST:
        return np.zeros_like(INNER)
    levels = (contrast * (255 / contrast.max())).astype(np.uint8)
    otsu, _ = cv2.threshold(levels[INNER], 0, 255, cv2.THRESH_OTSU)
    core = levels > SHARE_OF_OTSU * otsu
    likely = _object_likeness(rgb, core) > LIKELY
    _, parts = cv2.connectedComponents(likely.astype(np.uint8))
    areas = np.bincount(parts.ravel())
    areas[0] = 0
    return (areas > SMALLEST_PART * areas.max())[parts]


def bounds(region: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A region's x0, y0, x1, y1 as fractions of the picture; all zero if it is empty."""
    x, y, width, height = cv2.boundingRect(region.astype(np.uint8))
    return np.array([x, y, x + width, y + height]) / SIDE


def _unlikeness(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each pixel's distance to the nearest colour on a side, averaged over the 3 likest sides."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB) * np.array([LIGHTNESS, 1, 1], np.float32)
    sides = (lab[:BORDER], lab[-BORDER:], lab[:, :BORDER], lab[:, -BORDER:])
    pixels = np.ascontiguousarray(lab.reshape(-1, 3).T)
    distances = np.array([_nearest(side.reshape(-1, 3)[::7], pixels) for side in sides])
    return ((distances.sum(axis=0) - distances.max(axis=0)) / 3).reshape(SIDE, SIDE)


def _nearest(samples: NDArray, pixels: NDArray) -> NDArray[np.float32]:
    """The distance from each of (3, N) pixels to the nearest of (S, 3) samples."""
    squares = -2 * samples @ pixels
    squares += (samples**2).sum(axis=1)[:, None]  # in place: a second array doubles the time
    return np.sqrt((squares.min(axis=0) + (pixels**2).sum(axis=0)).clip(0))


def _object_likeness(rgb: NDArray[np.uint8], core: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How much each pixel's colour belongs to the core and not to the rest, border above all."""
    colours = (rgb >> 5) @ np.array([64, 8, 1])
    inside, outside = (
        np.bincount(colours.ravel(), weights.ravel()) / weights.sum()
        for weights in (core, np.where(INNER, ~core, 5))
    )
    return cv2.GaussianBlur((inside / (inside + outside + 1e-4))[colours], (0, 0), 1) * CENTRALITY
