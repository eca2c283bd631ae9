"""Searching by words. It is exact over the photos that have a look, and never downloads."""

from functools import cache
from math import exp

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.methods import weights
from pipeline.methods.named.looks import LOOK, load_network
from pipeline.methods.named.model import matcher
from pipeline.models import Category
from pipeline.names import LONGEST_CATEGORY, plain_name
from pipeline.search.scan import Scan, scan
from pipeline.vision.deep.arrays import Array
from pipeline.vision.named import words as odds
from pipeline.vision.networks.sources import SIGLIP

# As scores. From the first on, a photo more likely shows the words than not.
LIKELY, SURE = (1 / (1 + exp(-log_odds)) for log_odds in (odds.LIKELY, odds.SURE))
LONGEST_WORDS = LONGEST_CATEGORY  # so that they can name one; the network reads little more


class NoWeights(UserError):
    def __init__(self) -> None:
        super().__init__(
            f"The network that reads words ({SIGLIP.size}) is not on this machine; "
            f"`iconic find` downloads it, or {SIGLIP.advice}."
        )


def clean_words(text: str) -> str:
    words = plain_name(text)
    if not 0 < len(words) <= LONGEST_WORDS:
        raise UserError(f"Say what to look for in 1 to {LONGEST_WORDS} characters.")
    return words


def find_words(words: str, category: Category | None = None) -> Scan:
    words = clean_words(words)
    vector = cache(lambda: embed(words))  # not needed if no photo has a look

    def score(embeddings: NDArray[np.int8]) -> Array:
        return matcher().chance(embeddings, vector())

    return scan(category, LOOK.head_key, LOOK.head, score)


def embed(words: str) -> Array:
    if not (file := weights.find(SIGLIP)):
        raise NoWeights
    return odds.embed_name(load_network(file), words)


def likely_images(found: Scan) -> list[int]:
    return found.images[found.scores >= LIKELY].tolist()


def no_likely_match(words: str) -> str:
    return f"No photo is likely to show “{words}”: even the best match scores under {LIKELY}."


def doubt_about(words: str, found: Scan) -> str:
    """A sentence, or nothing if the best match is sure."""
    best = found.scores.max(initial=0)
    if best < LIKELY:
        return no_likely_match(words)
    if best < SURE:
        return (
            f"No photo clearly shows “{words}”, so the matches are doubtful: "
            f"even the best scores under {SURE:.2f}."
        )
    return ""
