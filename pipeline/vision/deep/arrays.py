"""The kinds of array that `deep` passes around."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Rows = NDArray[np.intp]  # places in a pool


def unit(vectors: NDArray[Any]) -> Array:
    """Scale vectors, along the last axis, to a length of 1. Zeros stay zeros."""
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


def read_part(arrays: Mapping[str, Array], part: str) -> dict[str, Array]:
    """The arrays called `part.name`, by name."""
    return {
        name.removeprefix(f"{part}."): arrays[name].astype(np.float32)
        for name in arrays
        if name.startswith(f"{part}.")
    }
