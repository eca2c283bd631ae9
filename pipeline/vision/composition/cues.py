"""The five composition cues of a picture, as summed-area tables.

References
----------
Berg and Berg, "Finding Iconic Images", CVPR Workshops, 2009, section 4.1.
"""

from functools import cache

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

SIDE = 60  # Cues are measured on the picture squeezed to this many pixels each way.
GRID = 10  # A layout's edges lie on the lines of this grid. Finer ones give no better boxes.
HISTOGRAM_CUES = ("hue", "saturation", "value", "texture")
STRONGEST_TEXTURE = 48.0  # Grey levels; stronger responses share the last bin.


def cue_table(rgb: NDArray[np.uint8], bins: int = 11, bars: int = 5) -> NDArray[np.float32]:
    """Sum each cue over every rectangle that starts at the picture's top left corner.

    Parameters
    ----------
    rgb : (H, W, 3) array
    bins : int
        Equal divisions of hue, saturation, value and texture.
    bars : int
        Orientations of the bar filter.

    Returns
    -------
    (GRID + 1, GRID + 1, 4 * bins + 2) array
        Pixel counts of the four histograms in turn, then high-pass and low-pass energy.
        All are whole numbers that float32 holds exactly.
    """
    table = np.zeros((GRID + 1, GRID + 1, 4 * bins + 2), np.float32)
    _sum_areas(*cue_maps(rgb, bins, bars), bins, table)
    return table


def squeeze(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Reduce a picture to the (SIDE, SIDE, 3) pixels that its cues depend on."""
    return np.asarray(cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8)


def cue_maps(
    rgb: NDArray[np.uint8], bins: int, bars: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Give each pixel's four bins, (SIDE, SIDE, 4), and its two energies, (SIDE, SIDE, 2)."""
    small = squeeze(rgb)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)
    squares = np.zeros_like(grey)
    for kernel in _texture_filters(bars):
        squares += np.square(cv2.filter2D(grey, -1, kernel))
    texture = cv2.convertScaleAbs(np.sqrt(squares), alpha=255 / STRONGEST_TEXTURE)
    cues = cv2.merge([cv2.cvtColor(small, cv2.COLOR_RGB2HSV_FULL), texture])

    soft = cv2.GaussianBlur(grey, (5, 5), 1)
    low = soft - cv2.GaussianBlur(soft, (13, 13), 3)
    energies = cv2.merge([cv2.convertScaleAbs(band, alpha=4) for band in (grey - soft, low)])
    return (cues.astype(np.uint16) * bins >> 8).astype(np.uint8), np.asarray(energies, np.uint8)


@cache
def _texture_filters(bars: int) -> list[NDArray[np.float32]]:
    """Make the bar filters and the spot filter: 5 x 5, of zero mean and unit absolute sum."""
    y, x = np.mgrid[-2:3, -2:3]
    filters = [(1 - (x**2 + y**2) / 1.3) * np.exp(-(x**2 + y**2) / 1.3)]
    for angle in np.arange(bars) * np.pi / bars:
        along = x * np.cos(angle) + y * np.sin(angle)
        across = y * np.cos(angle) - x * np.sin(angle)
        filters.append((1 - across**2 / 0.5) * np.exp(-(across**2) - along**2 / 4))
    centred = [kernel - kernel.mean() for kernel in filters]
    return [(kernel / np.abs(kernel).sum()).astype(np.float32) for kernel in centred]


@njit(cache=True)
def _sum_areas(
    binned: NDArray[np.uint8], energies: NDArray[np.uint8], bins: int, table: NDArray[np.float32]
) -> None:
    for y in range(SIDE):
        for x in range(SIDE):
            cell = table[y * GRID // SIDE + 1, x * GRID // SIDE + 1]
            for cue in range(4):
                cell[cue * bins + binned[y, x, cue]] += np.float32(1)
            for band in range(2):
                cell[4 * bins + band] += energies[y, x, band]
    for row in range(1, GRID + 1):
        for column in range(1, GRID + 1):
            for c in range(table.shape[2]):
                to_the_left = table[row, column - 1, c] - table[row - 1, column - 1, c]
                table[row, column, c] += table[row - 1, column, c] + to_the_left
