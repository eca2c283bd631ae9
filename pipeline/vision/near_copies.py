"""Whether two photos are too alike to show together, as are crops and frames of one burst."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import unit
from pipeline.vision.fingerprint import contrasts_of

# Cosines. Different photos seldom reach them, even of one subject.
SAME_LAYOUT, SAME_CONTENT = 0.95, 0.95


class Likeness(NamedTuple):
    """Unit vectors, or empty ones for what is not known of a photo."""

    layout: NDArray[np.float32]
    content: NDArray[np.float32]

    @classmethod
    def of(cls, fingerprint: bytes, embedding: bytes) -> "Likeness":
        """From a thumbnail's RGB bytes and an embedding's signed ones. Either may be empty."""
        layout = contrasts_of(np.frombuffer(fingerprint, np.uint8)).ravel()
        return cls(unit(layout), unit(np.frombuffer(embedding, np.int8)))

    def is_near(self, other: "Likeness") -> bool:
        return (
            _cosine(self.content, other.content) >= SAME_CONTENT
            or _cosine(self.layout, other.layout) >= SAME_LAYOUT
        )


def _cosine(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    return float(a @ b) if len(a) and len(b) else 0
