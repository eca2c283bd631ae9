"""What `deep` knows of a pool after the glance, as the bytes that are kept between stages."""

from io import BytesIO
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.deep.arrays import Rows
from pipeline.vision.deep.picking import SCORED_PHOTO, ScoredPool
from pipeline.vision.deep.senses import Sense


class Shortlist(NamedTuple):
    images: NDArray[np.int64]  # the ids of the whole pool
    pool: ScoredPool
    rows: Rows  # those that get a close look

    def among(self, left: NDArray[np.bool_]) -> "Shortlist":
        """The same for a pool that has only the photos marked in `left`."""
        new_row = np.cumsum(left) - 1
        pool = ScoredPool(self.pool.senses, self.pool.photos[left])
        return Shortlist(self.images[left], pool, new_row[self.rows[left[self.rows]]])

    def to_bytes(self) -> bytes:
        """A run may outlast an upgrade, so these names stay as they are."""
        file, senses = BytesIO(), self.pool.senses
        np.savez(
            file,
            images=self.images,
            rows=self.rows,
            verdicts=self.pool.photos,
            detector=[sense.detector for sense in senses],
            contrast=[sense.contrast for sense in senses],
            threshold=[sense.threshold for sense in senses],
            share=[sense.share for sense in senses],
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(BytesIO(data)) as saved:
            senses = map(
                Sense, saved["detector"], saved["contrast"], saved["threshold"], saved["share"]
            )
            # The cast goes by position: the first release had another name for one field.
            photos = saved["verdicts"].astype(SCORED_PHOTO)
            return cls(saved["images"], ScoredPool(list(senses), photos), saved["rows"])
