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

from pipeline.vision.composition.cues import GRID, HISTOGRAM_CUES, SIDE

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


def factor_levels(table: NDArray[np.float32], layouts: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Measure the factors, (L, F), of layouts (L, 4) from a picture's `cue_table`."""
    return LayoutSet(layouts).levels(table).T


class LayoutSet:
    """L layouts, with what is the same for them in every picture worked out once."""

    def __init__(self, layouts: NDArray[np.intp]) -> None:
        self.places = np.ravel_multi_index(tuple(layouts.T), (GRID + 1,) * 4)
        x0, y0, x1, y1 = layouts.T
        lines = [(y1, x1), (y0, x1), (y1, x0), (y0, x0)]
        self._corners = np.array([y * (GRID + 1) + x for y, x in lines], np.uint16)
        inside = (x1 - x0) * (y1 - y0) * CELL_PIXELS
        outside = SIDE**2 - inside
        self._scales = np.array([1 / inside, 1 / outside, inside * outside / SIDE**2], np.float32)

    def levels(self, table: NDArray[np.float32]) -> NDArray[np.uint8]:
        """Measure the factors, (F, L). With layouts last, the processor does many at once."""
        sums = table.reshape(-1, table.shape[2]).T.copy()
        inside = np.empty((len(sums), len(self.places)), np.float32)
        _sum_inside(sums, self._corners, inside)
        levels = np.empty((2 * len(sums) + 3, len(self.places)), np.uint8)
        chi_squared = np.zeros((len(HISTOGRAM_CUES), len(self.places)), np.float32)
        _measure(inside, sums[:, -1], self._scales, chi_squared, levels)
        return levels


def sum_groups(levels: NDArray[np.uint8], evidence: NDArray[np.float32]) -> NDArray[np.float32]:
    """Add up by group, (G, L), the `evidence` (F, LEVELS) at each factor's `levels` (F, L)."""
    totals = np.zeros((len(GROUPS), levels.shape[1]), np.float32)
    _add_evidence(levels, evidence, factor_groups(len(evidence)), totals)
    return totals


# The compiled loops fill arrays that they are given: making their own doubles the compile time.


@njit(cache=True)
def _sum_inside(
    sums: NDArray[np.float32], corners: NDArray[np.uint16], inside: NDArray[np.float32]
) -> None:
    for channel in range(len(sums)):
        for index in range(corners.shape[1]):
            inside[channel, index] = (
                sums[channel, corners[0, index]]
                - sums[channel, corners[1, index]]
                - sums[channel, corners[2, index]]
                + sums[channel, corners[3, index]]
            )


@njit(cache=True, error_model="numpy")
def _measure(
    inside: NDArray[np.float32],
    whole: NDArray[np.float32],
    scales: NDArray[np.float32],
    chi_squared: NDArray[np.float32],
    levels: NDArray[np.uint8],
) -> None:
    counts, layouts = len(inside) - 2, inside.shape[1]
    for c in range(counts):
        cue, total = c * 4 // counts, whole[c]
        per_total = np.float32(1) / max(total, np.float32(1))
        for i in range(layouts):
            p, q = inside[c, i] * scales[0, i], (total - inside[c, i]) * scales[1, i]
            chi_squared[cue, i] += (p - q) * (p - q) * per_total
            levels[c, i], levels[counts + c, i] = _level(np.sqrt(p)), _level(np.sqrt(q))
    for cue in range(4):
        for i in range(layouts):
            levels[2 * counts + cue, i] = _level(np.sqrt(chi_squared[cue, i] * scales[2, i]))
    for i in range(layouts):
        high, low = inside[counts, i], inside[counts + 1, i]
        near, far = _focus(high, low), _focus(whole[counts] - high, whole[counts + 1] - low)
        levels[-3, i], levels[-2, i] = _level(near), _level(far)
        levels[-1, i] = _level(np.float32(0.5) + near - far)


@njit(cache=True)
def _add_evidence(
    levels: NDArray[np.uint8],
    evidence: NDArray[np.float32],
    groups: NDArray[np.intp],
    totals: NDArray[np.float32],
) -> None:
    for factor in range(len(evidence)):
        total = totals[groups[factor]]
        for index in range(len(total)):
            total[index] += evidence[factor, levels[factor, index]]


@njit(error_model="numpy")
def _focus(high: np.float32, low: np.float32) -> np.float32:
    """Give the ratio of the two energies, halved so that photos span 0 to 1."""
    return high / (low + low + np.float32(1))


@njit(error_model="numpy")
def _level(value: np.float32) -> np.uint8:
    return np.uint8(
        min(max(np.int32(value * np.float32(LEVELS)), np.int32(0)), np.int32(LEVELS - 1))
    )
