"""A run's pool, and what the looks at some of its photos say about its name."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import descriptor_loader, record_loader
from pipeline.methods.deep.shortlist import NO_PHOTOS
from pipeline.methods.named.looks import LOOK, network
from pipeline.methods.named.model import model_of
from pipeline.models import Run
from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.named.words import embed_name

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load

LOOKS_IN_MEMORY = 200


class Survey:
    def __init__(self, run: Run, looked_at: Sequence[int]) -> None:
        """`looked_at` holds image ids, of which some may have left the pool since."""
        self.run = run
        # In an order of their own, so that other categories of these photos draw the same ones.
        pool = list(run.pool().order_by("image__sha256").values_list("id", "image"))
        if not pool:
            raise UserError(NO_PHOTOS)
        self.photos, self.images = np.array(pool).T
        self.rows: Rows = np.flatnonzero(np.isin(self.images, looked_at))

    @cached_property
    def name(self) -> Array:
        return embed_name(network(), self.run.inputs["words"])

    @cached_property
    def glances(self) -> "Load":
        encoder = deep.model_of(self.run.version).glance_encoder
        return descriptor_loader(self.run, encoder, self.images)

    def glances_of_looked_at(self, some: Rows) -> NDArray[np.void]:
        return self.glances(self.rows[some])

    @cached_property
    def found(self) -> NDArray[np.void]:
        """For each of `rows`."""
        if not len(self.rows):
            raise UserError("Photos were deleted during the run; launch a new one.")
        return self.find(self.rows, self.glances)

    def find(self, rows: Rows, descriptors: "Load") -> NDArray[np.void]:
        from pipeline.vision.deep.picking import batches
        from pipeline.vision.named.finding import find
        from pipeline.vision.named.looks import RECORD

        model, looks = model_of(self.run), record_loader(LOOK.key, RECORD, self.images)
        parts = batches(rows, LOOKS_IN_MEMORY)
        return np.concatenate([find(model, self.name, looks(p), descriptors(p)) for p in parts])

    def guesses(self) -> Array:
        from pipeline.vision.named.cascade import guess

        return guess(self.glances, len(self.images), self.rows, self.found)
