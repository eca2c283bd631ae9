"""Find resized or recompressed copies.

A tiny thumbnail, the fingerprint, proposes pairs. Only comparing both files confirms one,
so that different pictures with the same layout stay apart.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile

from pipeline.vision.decode import (
    Decoded,
    Opened,
    OutOfMemory,
    decode_each,
    decode_file,
    open_file,
    within_memory,
)

SIDE = 8
DECODED_SIDE = 60  # pixels of the shorter side. Composition uses it too, so one decode serves both.
# In grey levels: the root-mean-square distance between fingerprints that earns a comparison,
# and the width of the index's cells, which finds copies whose keys moved by up to half of it.
NEAR = 6.0
CELL = 4.0
# These two bound the work per photo, however many pictures look alike from afar.
CELL_CAPACITY = 64
MOST_COMPARISONS = 3

COMPARED_SIDE = 128
# The mismatch that a copy may show, in a plain picture and in one textured all over.
RESIZED, RECOMPRESSED, SAVED_AGAIN, LOSSLESS = (1.0, 2.2), (1.0, 1.5), (0.05, 0.4), (0.0, 0.0)
YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)


class Fingerprint(NamedTuple):
    """A photo's thumbnail, as `fingerprinted` gives it, and its full size."""

    pixels: bytes
    width: int
    height: int


def fingerprinted(data: bytes, *, stored: bool = False) -> Decoded:
    """Decode a file to its fingerprint, `picture.tobytes()`. Damaged files raise BadPhoto."""
    return decode_file(data, DECODED_SIDE, SIDE, stored=stored)


def fingerprinted_and_reduced(data: bytes) -> list[Decoded]:
    """That, and the picture as `decode(data, DECODED_SIDE)` gives it."""
    return decode_each(data, DECODED_SIDE, [SIDE, None])


def contrasts_of(fingerprints: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Their layouts: (N, SIDE, SIDE, 3) colours, less each picture's mean."""
    colours = fingerprints.reshape(-1, SIDE, SIDE, 3).astype(np.float32)
    return colours - colours.mean(axis=(1, 2), keepdims=True)


def find_copies(
    fingerprints: Sequence[Fingerprint], read: Callable[[int], bytes], settled: int = 0
) -> dict[int, int]:
    """Map the index of each copy to that of the earlier photo it repeats.

    `read` gives a photo's file. The first `settled` photos are known to be distinct.
    """
    thumbnails = np.frombuffer(b"".join(each.pixels for each in fingerprints), dtype=np.uint8)
    thumbnails = thumbnails.reshape(len(fingerprints), SIDE * SIDE * 3)
    keys = _keys(thumbnails) / CELL
    homes, corners = np.floor(keys).astype(int), np.floor(keys - 0.5).astype(int)
    strides = 1024 ** np.arange(keys.shape[1])
    steps = [int(strides @ step) for step in product((0, 1), repeat=len(strides))]
    cells: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=CELL_CAPACITY))
    copies = {}
    for index, (home, corner) in enumerate(
        zip((homes @ strides).tolist(), (corners @ strides).tolist(), strict=True)
    ):
        around = [] if index < settled else [i for s in steps for i in cells.get(corner + s, ())]
        for other in _nearest(thumbnails, fingerprints, index, around):
            if _is_confirmed(read, index, other):
                copies[index] = other
                break
        else:
            cells[home].append(index)
    return copies


def _is_confirmed(read: Callable[[int], bytes], index: int, other: int) -> bool:
    """Photos that there is no memory to compare both stay."""
    try:
        with within_memory():
            return same_picture(read(index), read(other))
    except OutOfMemory:
        return False


def _keys(thumbnails: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Five broad measures of brightness, which recompression barely moves; shape (N, 5)."""
    flat, ramp, bowl = np.cos(np.pi * np.outer(range(3), np.arange(SIDE) + 0.5) / SIDE)
    pairs = [(flat, flat), (flat, ramp), (ramp, flat), (flat, bowl), (bowl, flat)]
    weights = np.array([np.einsum("y,x,c->yxc", *pair, YCBCR[0]).ravel() for pair in pairs])
    return np.einsum("np,kp->nk", thumbnails, weights / np.abs(weights).sum(1, keepdims=True))


def _nearest(
    thumbnails: NDArray[np.uint8],
    fingerprints: Sequence[Fingerprint],
    index: int,
    around: list[int],
) -> list[int]:
    if not around:
        return []
    differences = thumbnails[around] - thumbnails[index].astype(np.float32)
    squares = np.einsum("ij,ij->i", differences, differences)
    near = np.flatnonzero(squares <= NEAR**2 * thumbnails.shape[1])
    ranked = [around[i] for i in sorted(near, key=squares.__getitem__)]
    return [other for other in ranked if same_shape(fingerprints[index], fingerprints[other])][
        :MOST_COMPARISONS
    ]


def same_shape(a: Fingerprint, b: Fingerprint) -> bool:
    """Whether the proportions agree, to within a resize's rounding."""
    rounding = 1.5 / min(a.width, a.height, b.width, b.height)
    return abs(a.width * b.height / (a.height * b.width) - 1) <= 0.005 + rounding


def same_picture(first: bytes, second: bytes) -> bool:
    """Whether two files differ nowhere by more than resizing and compression explain."""
    files = [open_file(first), open_file(second)]
    shortest, allowed = min(min(file.width, file.height) for file in files), _tolerance(*files)
    del files  # An open WebP holds all the memory that it will need.
    side = int(np.clip(shortest // 16 * 8, 16, COMPARED_SIDE))
    a, b = (
        np.asarray(decode_file(data, 2 * side, side, stored=True).picture, np.float32) @ YCBCR.T
        for data in (first, second)
    )
    # A blank picture has nothing to be recognised by but its exact colour.
    contrast = min(a.std(axis=(0, 1)).max(), b.std(axis=(0, 1)).max())
    texture = (_spread(a[..., 0], 4) > 2).mean()
    tolerance = np.interp(texture, (0, 1), allowed) * min(1, contrast / 4)
    return bool(_mismatch(a, b) <= tolerance)


def _mismatch(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    """The worst local difference, where 1 is about the most that harsh compression causes.

    Compression errs most where there is detail, so each patch's allowance grows with its own.
    """
    fine, broad = (np.maximum(_spread(a, size), _spread(b, size)) for size in (4, 8))
    shapes = np.sqrt(_patch_means((a - b) ** 2, 4)) / (4 + 0.3 * fine)
    colours = np.abs(_patch_means(a - b, 8)) / (4 + 0.5 * broad + 0.05 * broad[..., :1])
    return float(max(shapes[..., 0].max(), colours[..., 1:].max()))


def _tolerance(first: Opened, second: Opened) -> tuple[float, float]:
    """Files of one size, saved the same way, were neither resized nor compressed any harder."""
    if sorted([first.width, first.height]) != sorted([second.width, second.height]):
        return RESIZED
    a, b = first.file, second.file
    if not (a and b) or (a.size, a.mode) != (b.size, b.mode):
        return RECOMPRESSED
    if {a.format, b.format} <= {"PNG", "BMP", "PPM"}:
        return LOSSLESS
    if isinstance(a, JpegImageFile) and isinstance(b, JpegImageFile):
        recipes = [(file.quantization, file.layer) for file in (a, b)]
        if recipes[0] == recipes[1]:
            return SAVED_AGAIN
    return RECOMPRESSED


def _patch_means(levels: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    rows = sum(levels[start::size] for start in range(size))
    return np.asarray(sum(np.asarray(rows)[:, start::size] for start in range(size))) / size**2


def _spread(levels: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    return np.sqrt((_patch_means(levels**2, size) - _patch_means(levels, size) ** 2).clip(0))
