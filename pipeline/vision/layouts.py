"""Layouts, one foreground rectangle each, and their Naive Bayes factors.

A layout is `x0, y0, x1, y1` in grid lines. Its factors come in this order: the object's bins,
the background's bins, the four histograms' contrasts, then the object's focus, the background's
and their difference. Each is rounded to one of `LEVELS` levels.

Contrast is Pearson's chi-squared between the two regions' counts, scaled from 0 to 1 as Cramér's V.
"""

from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pipeline.vision.cues import GRID, HISTOGRAM_CUES, SIDE

LEVELS = 32
CELL_PIXELS = (SIDE // GRID) ** 2
GROUPS = (
    *(f"{cue} {part}" for part in ("object", "background", "contrast") for cue in HISTOGRAM_CUES),
    *(f"focus {part}" for part in ("object", "background", "contrast")),
    "size and place",
)
IS_CONTRAST = np.array(["contrast" in group for group in GROUPS])


@cache
def all_layouts(smallest: float = 0, largest: float = 1) -> NDArray[np.intp]:
    """List the layouts, (L, 4), whose share of the picture is in range and leaves a background."""
    lines = np.indices((GRID + 1,) * 4).reshape(4, -1).T
    area = (lines[:, 2:] - lines[:, :2]).clip(0).prod(axis=1) / GRID**2
    return lines[(area > 0) & (area < 1) & (area >= smallest) & (area <= largest)]


@cache
def factor_groups(factors: int) -> NDArray[np.intp]:
    """Give each factor's place in `GROUPS`."""
    return np.concatenate([np.repeat(np.arange(8), (factors - 7) // 8), np.arange(8, 15)])


@njit(cache=True, error_model="numpy")
def factor_levels(table: NDArray[np.float32], layouts: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Measure the factors, (L, F), of layouts (L, 4) from a picture's `cue_table`."""
    counts = table.shape[2] - 2
    bins = counts // 4
    levels = np.empty((len(layouts), 2 * counts + 7), np.uint8)
    inside = np.empty(counts + 2, np.float32)
    terms = np.empty(counts, np.float32)
    whole = table[GRID, GRID]
    per_whole = np.float32(1) / np.maximum(whole, np.float32(1))
    for index in range(len(layouts)):
        x0, y0, x1, y1 = layouts[index]
        row = levels[index]
        pixels = (x1 - x0) * (y1 - y0) * CELL_PIXELS
        per_inside, per_outside = np.float32(1 / pixels), np.float32(1 / (SIDE**2 - pixels))
        balance = np.float32(pixels * (SIDE**2 - pixels) / SIDE**2)
        for c in range(counts + 2):
            inside[c] = table[y1, x1, c] - table[y0, x1, c] - table[y1, x0, c] + table[y0, x0, c]
        for c in range(counts):
            p, q = inside[c] * per_inside, (whole[c] - inside[c]) * per_outside
            terms[c] = (p - q) * (p - q) * per_whole[c]
            row[c], row[counts + c] = _level(np.sqrt(p)), _level(np.sqrt(q))
        for cue in range(4):
            chi_squared = np.float32(0)
            for c in range(cue * bins, (cue + 1) * bins):
                chi_squared += terms[c]
            row[2 * counts + cue] = _level(np.sqrt(chi_squared * balance))
        high, low = inside[counts], inside[counts + 1]
        near, far = _focus(high, low), _focus(whole[counts] - high, whole[counts + 1] - low)
        row[-3], row[-2], row[-1] = _level(near), _level(far), _level(np.float32(0.5) + near - far)
    return levels


@njit(cache=True)
def sum_groups(
    levels: NDArray[np.uint8], evidence: NDArray[np.float32], groups: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Add up by group, (G, L), the `evidence` (F, LEVELS) at each factor's `levels` (L, F)."""
    totals = np.zeros((len(GROUPS), len(levels)), np.float32)
    for factor in range(len(evidence)):
        total, by_level = totals[groups[factor]], evidence[factor]
        for index in range(len(levels)):
            total[index] += by_level[levels[index, factor]]
    return totals


@njit(inline="always")
def _focus(high: np.float32, low: np.float32) -> np.float32:
    """Give the ratio of the two energies, halved so that photos span 0 to 1."""
    return high / (low + low + np.float32(1))


@njit(inline="always")
def _level(value: np.float32) -> np.uint8:
    return np.uint8(
        min(max(np.int32(value * np.float32(LEVELS)), np.int32(0)), np.int32(LEVELS - 1))
    )
