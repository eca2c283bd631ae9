"""The paper's 166 colours, and the table n(x, y) of photos by colours."""

import colorsys

import numpy as np
from numpy.typing import NDArray
from PIL import Image

HUES, LEVELS, NEUTRALS = 18, 3, 4
COLOURS = NEUTRALS + HUES * LEVELS**2
DARK = DULL = 0.2
RARE = 5e-4  # Added to both shares, so that a handful of pixels cannot earn a large weight.
SMALLEST_WEIGHT = 0.01


def name_colours(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Number (N, 3) pixels: black, three greys, then 18 hues x 3 saturations x 3 values."""
    hsv = np.asarray(Image.fromarray(rgb[None]).convert("HSV"))[0] / 255
    hue, saturation, value = hsv.T
    # Hues are centred on red, so that it is not split over the first and last.
    chromatic = (np.rint(hue * HUES) % HUES * LEVELS + _level(saturation)) * LEVELS + _level(value)
    grey = 1 + (value >= 0.6) + (value >= 0.8)
    numbers = np.select([value < DARK, saturation < DULL], [0, grey], NEUTRALS + chromatic)
    return numbers.astype(np.intp)


def count_colours(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.bincount(name_colours(rgb), minlength=COLOURS)


def swatch(colour: int) -> str:
    """The middle of a colour's range, as #rrggbb."""
    if colour < NEUTRALS:
        rgb = ((0.1, 0.4, 0.7, 0.9)[colour],) * 3
    else:
        hue, *levels = np.unravel_index(colour - NEUTRALS, (HUES, LEVELS, LEVELS))
        saturation, value = (DULL + (1 - DULL) * (int(level) + 0.5) / LEVELS for level in levels)
        rgb = colorsys.hsv_to_rgb(int(hue) / HUES, saturation, value)
    return "#" + bytes(round(255 * channel) for channel in rgb).hex()


def contrast_weights(inside: NDArray, border: NDArray) -> NDArray[np.float32]:
    """Weigh each colour by how much commoner it is in a pool's objects than in its borders.

    Greys and browns leak into every region. Unweighted, they make up the largest aspect and
    its top photos show anything at all. Both arguments are (photos, colours) counts.
    """
    ratio = (_mean_shares(inside) + RARE) / (_mean_shares(border) + RARE)
    return (np.log(ratio).clip(0) ** 2 + SMALLEST_WEIGHT).astype(np.float32)


def _mean_shares(counts: NDArray) -> NDArray[np.float64]:
    # einsum converts the counts piece by piece, where a product would copy them all to floats.
    return np.einsum("x,xy->y", 1 / counts.sum(axis=1).clip(1), counts) / len(counts)


def _level(channel: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.floor((channel - DULL) / (1 - DULL) * LEVELS).clip(0, LEVELS - 1)
