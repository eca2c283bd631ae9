"""A file of a network's weights, read a tensor at a time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]


class Tensors(Weights):
    """The file is open only during a read, or all that was read would count as memory in use."""

    def __init__(self, file: Path) -> None:
        self.file = file
        with safe_open(file, "numpy") as opened:
            self.names = opened.keys()

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise KeyError(name)
        with safe_open(self.file, "numpy") as opened:
            return np.asarray(opened.get_tensor(name), np.float32)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, name: str, rows: Sequence[int]) -> Floats:
        with safe_open(self.file, "numpy") as opened:
            table = opened.get_slice(name)
            return np.concatenate([table[row : row + 1] for row in rows], dtype=np.float32)
