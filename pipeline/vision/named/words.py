"""Comparing words with photos."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, unit

if TYPE_CHECKING:
    from pipeline.vision.networks.siglip import Network


def embed_name(network: "Network", text: str) -> Array:
    return network.embed_words(text)


def match_chance(embeddings: NDArray[np.int8], vector: Array) -> Array:
    """From 0 to 1, how likely each photo is to show the words. Above a half, most do."""
    return 1 / (1 + np.exp((0.07 - unit(embeddings) @ vector) * 100))
