"""What is kept of each photo: its colour counts, and its object region's bounds and pixels."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.typical.colours import COLOURS

SIDE = 64  # Every photo is measured at this width and height, so that counts compare.
RECORD = np.dtype([("inside", "<u2", COLOURS), ("border", "<u2", COLOURS), ("box", "<f4", 4)])


def pack(inside: NDArray, border: NDArray, box: NDArray, region: NDArray[np.bool_]) -> bytes:
    return np.array((inside, border, box), RECORD).tobytes() + np.packbits(region).tobytes()


def unpack_records(values: Iterable[tuple[int, bytes]]) -> tuple[list[int], NDArray[np.void]]:
    """Turn (id, packed photo) pairs into the ids and a `RECORD` for each."""
    ids, records = [], bytearray()
    for pk, value in values:
        ids.append(pk)
        records += value[: RECORD.itemsize]
    return ids, np.frombuffer(records, RECORD)


def unpack_region(value: bytes) -> NDArray[np.bool_]:
    bits = np.frombuffer(value, np.uint8, offset=RECORD.itemsize)
    return np.unpackbits(bits).reshape(SIDE, SIDE).astype(bool)
