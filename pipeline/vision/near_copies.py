"""Whether two photos are too alike to show together, as are crops and frames of one burst."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Cosines. Different photos seldom reach them, even of one subject.
SAME_LAYOUT, SAME_CONTENT = 0.95, 0.95


class Likeness(NamedTuple):
    """Unit vectors, or None for what is not known of a photo."""

    layout: NDArray[np.float32] | None
    content: NDArray[np.float32] | None

    @classmethod
    def of(cls, fingerprint: bytes, embedding: bytes) -> "Likeness":
        """From a thumbnail's RGB bytes and an embedding's signed ones. Either may be empty."""
        colours = np.frombuffer(fingerprint, np.uint8).reshape(-1, 3).astype(np.float32)
        contrasts = colours - colours.sum(axis=0) / max(len(colours), 1)
        content = np.frombuffer(embedding, np.int8).astype(np.float32)
        return cls(_unit(contrasts.ravel()), _unit(content))

    def is_near(self, other: "Likeness") -> bool:
        return (
            _cosine(self.content, other.content) >= SAME_CONTENT
            or _cosine(self.layout, other.layout) >= SAME_LAYOUT
        )


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32] | None:
    length = np.linalg.norm(vector)
    return vector / length if length else None


def _cosine(a: NDArray[np.float32] | None, b: NDArray[np.float32] | None) -> float:
    return 0 if a is None or b is None else float(a @ b)
