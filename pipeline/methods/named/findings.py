"""What the looks at some of a pool's photos say about its name."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.methods.deep.descriptors import record_loader
from pipeline.methods.named.looks import LOOK, network
from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.named.words import embed_name

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load
    from pipeline.vision.named.model import Model

LOOKS_IN_MEMORY = 200


class Findings(ABC):
    words: str
    images: NDArray[np.int64]  # the pool's, by row

    @cached_property
    @abstractmethod
    def rows(self) -> Rows:
        """The photos that were looked at."""

    @cached_property
    @abstractmethod
    def glances(self) -> "Load": ...

    @abstractmethod
    def model(self) -> "Model": ...

    @cached_property
    def looks(self) -> "Load":
        from pipeline.vision.named.looks import RECORD

        return record_loader(LOOK.key, RECORD, self.images)

    @cached_property
    def name(self) -> Array:
        return embed_name(network(), self.words)

    @cached_property
    def found(self) -> NDArray[np.void]:
        """For each of `rows`."""
        return self.find(self.rows, self.glances)

    def find(self, rows: Rows, descriptors: "Load") -> NDArray[np.void]:
        from pipeline.vision.deep.picking import batches
        from pipeline.vision.named.finding import find

        model, parts = self.model(), batches(rows, LOOKS_IN_MEMORY)
        return np.concatenate(
            [find(model, self.name, self.looks(p), descriptors(p)) for p in parts]
        )

    def guesses(self) -> Array:
        from pipeline.vision.named.cascade import guess

        return guess(self.glances, len(self.images), self.rows, self.found)

    def next_round(self, chosen: Rows, count: int, seed: int) -> Rows:
        """`count` photos to look at: at random at first, then `chosen` and the most promising."""
        from pipeline.vision.named.cascade import draw, widen

        if not len(self.rows):
            return draw(len(self.images), count, seed)
        return widen(self.guesses(), chosen, count)
