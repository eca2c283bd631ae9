"""A run's pool, and what the looks at some of its photos say about its name."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import DELETED, descriptor_loader
from pipeline.methods.deep.shortlist import NO_PHOTOS
from pipeline.methods.named.findings import Findings
from pipeline.methods.named.model import model_of
from pipeline.models import Run
from pipeline.vision.deep.arrays import Rows

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load
    from pipeline.vision.named.model import Model


class Survey(Findings):
    def __init__(self, run: Run, looked_at: Sequence[int]) -> None:
        """`looked_at` holds image ids, of which some may have left the pool since."""
        self.run, self.words, self.looked_at = run, run.words, looked_at
        # In an order of their own, so that other categories of these photos draw the same ones.
        pool = list(run.pool().order_by("image__sha256").values_list("id", "image"))
        if not pool:
            raise UserError(NO_PHOTOS)
        self.photos, self.images = np.array(pool).T

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(np.isin(self.images, self.looked_at))

    @cached_property
    def glances(self) -> "Load":
        encoder = deep.model_of(self.run.version).glance_encoder
        return descriptor_loader(self.run, encoder, self.images)

    def glances_of_looked_at(self, some: Rows) -> NDArray[np.void]:
        return self.glances(self.rows[some])

    def model(self) -> "Model":
        return model_of(self.run)

    def find(self, rows: Rows, descriptors: "Load") -> NDArray[np.void]:
        if not len(rows):
            raise UserError(DELETED)
        return super().find(rows, descriptors)
