"""Comparing words with photos."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Array, unit

if TYPE_CHECKING:
    from pipeline.vision.networks.siglip import Network

SHARPNESS = 100  # brings cosines to about the scale of log-odds
SYNONYM = 0.95  # a cosine between two texts
# Log-odds that a photo clearly shows the name. Under the first it is off topic. A pool's best
# photo must reach the second for there to be any picks, and the third for them to be trusted.
POSSIBLE, LIKELY, SURE = -1.0, 0.0, 2.0


def embed_name(network: "Network", text: str) -> Array:
    """The network learnt from captions, and knows “a dog” better than “dog”."""
    words = re.sub(r"[_\s]+", " ", text).strip()
    is_phrase = words.count(" ") > 2 or re.match(r"(?i)(an?|the) ", words)
    return network.embed_words(words if is_phrase else f"a {words}")


class Matcher(NamedTuple):
    """Says whether photos clearly show some words."""

    background: Array  # (words, width): what photos show besides things, such as walls and sky
    everyday: Array  # the mean embedding of everyday photos without people
    usual: Array  # how well most names of things match that, at most
    weights: Array  # of the cues, then a constant

    def compare(self, embeddings: Array, name: Array) -> tuple[Array, Array]:
        """How well each unit vector matches the name, and by how much it beats the background."""
        rivals = self.background[self.background @ name < SYNONYM]
        scores = embeddings @ (SHARPNESS * np.vstack([name, rivals])).T
        return scores[..., 0], scores[..., 0] - np.log(np.exp(scores[..., 1:]).sum(axis=-1))

    def vagueness(self, name: Array) -> float:
        """Above 0 for words such as “photos” or “IMG 2024”, which suit any photo a little."""
        return max(float(SHARPNESS * self.everyday @ name - self.usual), 0)

    def cues(self, embeddings: NDArray[np.int8], name: Array) -> Array:
        vagueness = np.full(len(embeddings), self.vagueness(name), np.float32)
        return np.column_stack([*self.compare(unit(embeddings), name), vagueness])

    def log_odds(self, embeddings: NDArray[np.int8], name: Array) -> Array:
        return self.cues(embeddings, name) @ self.weights[:-1] + self.weights[-1]

    def chance(self, embeddings: NDArray[np.int8], name: Array) -> Array:
        return 1 / (1 + np.exp(-self.log_odds(embeddings, name)))
