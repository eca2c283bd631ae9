"""The object region: the inner pixels whose colours are unlike the border's."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .colours import count_colours
from .records import SIDE, pack

BORDER = SIDE // 16
INNER = np.pad(np.ones((SIDE - 2 * BORDER,) * 2, bool), BORDER)
LIGHTNESS = 0.3  # Light and shade vary within one surface, so they count for less than hue.
SMALLEST_CONTRAST = 2.0  # In 8-bit Lab units; anything fainter is compression noise.
SHARE_OF_OTSU = 0.75  # Otsu's threshold keeps only the object's most striking part.
SMALLEST_PART = 0.2  # Of the largest part's area.

_offsets = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE - 0.5
CENTRALITY = np.exp(-4 * np.add.outer(_offsets**2, _offsets**2)) * INNER


def measure(picture: Image.Image) -> bytes:
    """Everything that the aspect model needs of one photo, packed for `records`."""
    rgb = np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX))
    region = object_region(rgb)
    inside, border = count_colours(rgb[region]), count_colours(rgb[~INNER])
    return pack(inside, border, bounds(region), region)


def object_region(rgb: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Mark the object in a (SIDE, SIDE, 3) picture; nothing, if nothing stands out."""
    contrast = cv2.GaussianBlur(_unlikeness(rgb), (0, 0), 1) * CENTRALITY
    if contrast.max() < SMALLEST_CONTRAST:
        return np.zeros_like(INNER)
    levels = (contrast * (255 / contrast.max())).astype(np.uint8)
    otsu, _ = cv2.threshold(levels[INNER], 0, 255, cv2.THRESH_OTSU)
    _, parts = cv2.connectedComponents((levels > SHARE_OF_OTSU * otsu).astype(np.uint8))
    areas = np.bincount(parts.ravel())
    areas[0] = 0
    return (areas >= SMALLEST_PART * areas.max())[parts]


def bounds(region: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A region's x0, y0, x1, y1 as fractions of the picture; all zero if it is empty."""
    x, y, width, height = cv2.boundingRect(region.astype(np.uint8))
    return np.array([x, y, x + width, y + height]) / SIDE


def _unlikeness(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each pixel's distance to the nearest colour on a side, averaged over the 3 likest sides."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB) * np.array([LIGHTNESS, 1, 1], np.float32)
    pixels = lab.reshape(-1, 3)
    nearest = []
    for side in (lab[:BORDER], lab[-BORDER:], lab[:, :BORDER], lab[:, -BORDER:]):
        samples = side.reshape(-1, 3)[::7]
        nearest.append(((samples**2).sum(axis=1)[:, None] - 2 * samples @ pixels.T).min(axis=0))
    distances = np.sqrt((np.array(nearest) + (pixels**2).sum(axis=1)).clip(0))
    return ((distances.sum(axis=0) - distances.max(axis=0)) / 3).reshape(SIDE, SIDE)
