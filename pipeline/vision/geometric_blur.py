"""Geometric blur descriptors of a region, and the similarity of two regions.

References
----------
Berg and Malik, "Geometric Blur for Template Matching", CVPR, 2001.
Berg and Berg, "Finding Iconic Images", CVPR Workshops, 2009, section 5.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 48  # A region is squeezed to this many pixels each way.
ACROSS = 6  # Features lie on an ACROSS x ACROSS grid.
RINGS = ((0, 1), (3.75, 6), (8.25, 8), (15, 10))  # Radius in pixels, and samples on it.
BASE_BLUR, BLUR_PER_PIXEL = 0.75, 0.2
FAINT = 60  # Edges weaker than this are not brought up to full contrast.
# Descriptors are whole numbers of this length. Their products are then exact in float32, so no
# similarity depends on the order in which a machine's BLAS adds.
LENGTH = 2048
BLOCK = 128  # Photos compared at a time; their best matches then fit the processor's cache.


def describe(
    rgb: NDArray[np.uint8], box: Sequence[float] = (0, 0, 1, 1), orientations: int = 3
) -> NDArray[np.int16]:
    """Describe the shape inside a box, given as fractions `x0, y0, x1, y1` of an (H, W, 3) picture.

    Returns
    -------
    (ACROSS ** 2, D) array
        A descriptor for each feature, row by row: of zero mean and length `LENGTH`, or all zeros
        where the picture is blank.
    """
    channels = _edge_channels(_region(rgb, box), orientations)
    features = np.sqrt(_blurred_samples(channels).reshape(ACROSS**2, -1))
    features -= features.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(features, axis=1, keepdims=True)
    lengths[lengths < 1e-3] = np.inf
    return np.rint(features * (LENGTH / lengths)).astype(np.int16)


def similarities(
    first: NDArray[np.int16], second: NDArray[np.int16] | None = None, reach: float = 0.3
) -> NDArray[np.float32]:
    """Compare each of N described regions with each of M others, or with each other.

    One region's similarity to another is the mean, over its features, of the best correlation
    among the other's features within `reach` of the region's diagonal. The result, (N, M) and
    from -1 to 1, is the mean of the two directions.
    """
    others = first if second is None else second
    near = _within_reach(reach)
    result = np.empty((len(first), len(others)), np.float32)
    for top in range(0, len(first), BLOCK):
        rows = slice(top, top + BLOCK)
        for left in range(top if second is None else 0, len(others), BLOCK):
            columns = slice(left, left + BLOCK)
            result[rows, columns] = _match(first[rows], others[columns], near)
            if second is None:
                result[columns, rows] = result[rows, columns].T
    return result


def feature_centres() -> NDArray[np.float64]:
    """Give each feature's row and column, as fractions of the region."""
    return (np.indices((ACROSS, ACROSS)).reshape(2, -1).T + 0.5) / ACROSS


def _match(
    first: NDArray[np.int16], second: NDArray[np.int16], near: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Take one matrix product for each pair of positions; it serves both directions."""
    ours, theirs = (part.swapaxes(0, 1).astype(np.float32, order="C") for part in (first, second))
    best = np.full((2, len(ours), len(first), len(second)), -np.inf, np.float32)
    for here, there in near:
        products = ours[here] @ theirs[there].T
        np.maximum(best[0, here], products, out=best[0, here])
        np.maximum(best[1, there], products, out=best[1, there])
    return best.mean(axis=(0, 1), dtype=np.float64) / LENGTH**2


def _within_reach(reach: float) -> NDArray[np.intp]:
    centres = feature_centres()
    return np.argwhere(np.linalg.norm(centres[:, None] - centres, axis=2) <= reach * np.sqrt(2))


def _region(rgb: NDArray[np.uint8], box: Sequence[float]) -> NDArray[np.float32]:
    height, width = rgb.shape[:2]
    x0, y0, x1, y1 = np.multiply(box, (width, height, width, height))
    crop = rgb[int(y0) : int(np.ceil(y1)), int(x0) : int(np.ceil(x1))]
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)


def _edge_channels(grey: NDArray[np.float32], orientations: int) -> NDArray[np.float32]:
    """Give half-wave rectified edge responses of even contrast, (SIDE, SIDE, 2 * orientations)."""
    gradient = np.dstack([cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)])
    angles = np.arange(2 * orientations) * np.pi / orientations
    edges = np.maximum(gradient @ np.array([np.cos(angles), np.sin(angles)], np.float32), 0)
    return edges / (cv2.GaussianBlur(edges.sum(axis=2), (0, 0), SIDE / 16)[..., None] + FAINT)


def _blurred_samples(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Blur (SIDE, SIDE, C) channels around each feature's S samples, (ACROSS, ACROSS, S, C)."""
    down, across = _gaussians()
    strips = down.reshape(-1, SIDE) @ channels.reshape(SIDE, -1)
    samples = across[:, None] @ strips.reshape(len(down), ACROSS, SIDE, -1)
    return samples.transpose(1, 2, 0, 3)


@cache
def _gaussians() -> NDArray[np.float32]:
    """Give each sample's blur for each row of features, then each column: (2, S, ACROSS, SIDE)."""
    radii = np.concatenate([np.full(count, radius) for radius, count in RINGS])
    angles = np.concatenate([np.arange(count) * 2 * np.pi / count for _, count in RINGS])
    offsets = radii * np.array([np.sin(angles), np.cos(angles)])
    points = (offsets[..., None] + (np.arange(ACROSS) + 0.5) / ACROSS * SIDE).clip(0, SIDE)
    sigmas = (BASE_BLUR + BLUR_PER_PIXEL * radii)[:, None, None]
    gaussians = np.exp(-(((np.arange(SIDE) + 0.5 - points[..., None]) / sigmas) ** 2) / 2)
    gaussians[gaussians < 1e-4] = 0
    return (gaussians / gaussians.sum(axis=-1, keepdims=True)).astype(np.float32)
