"""The composition model: is there one large, clear object in this picture, and where?

References
----------
Berg and Berg, "Finding Iconic Images", CVPR Workshops, 2009, section 4.
"""

from dataclasses import asdict, dataclass
from functools import cache
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.vision.composition.cues import GRID, cue_table
from pipeline.vision.composition.layouts import (
    IS_CONTRAST,
    LayoutSet,
    all_layouts,
    factor_groups,
    sum_groups,
)
from pipeline.vision.overlap import iou

NEARBY = 0.5  # Layouts above this IoU with each other frame the same object.
SKIES = np.array([(0, 0, GRID, bottom) for bottom in range(1, GRID)])


class Composition(NamedTuple):
    """How well a picture is composed, and its object's box in fractions."""

    score: float
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """The evidence, as log-likelihood ratios, that a layout is right rather than wrong."""

    factors: NDArray[np.float32]  # (F, LEVELS)
    places: NDArray[np.float32]  # (GRID + 1,) * 4, indexed by a layout

    @property
    def bins(self) -> int:
        return int(np.count_nonzero(factor_groups(len(self.factors)) == 0))

    def evidence(self, table: NDArray[np.float32], layouts: LayoutSet) -> NDArray[np.float32]:
        """Give each group of factors' evidence, (G, L), for layouts of one picture."""
        totals = sum_groups(layouts.levels(table), self.factors)
        totals[-1] = self.places.take(layouts.places)
        return totals


@dataclass(frozen=True, eq=False)
class CompositionModel(NaiveBayes):
    """Naive Bayes with a weight for each group of factors, which are far from independent."""

    weights: NDArray[np.float32]  # (G,)
    bars: int
    fitted_on: NDArray[np.str_]  # its training photos' names, so that tests can avoid them

    def compose(
        self,
        rgb: NDArray[np.uint8],
        smallest: float = 0.25,
        largest: float = 0.85,
        horizon: float = 0.25,
    ) -> Composition:
        """Score every layout that covers from `smallest` to `largest` of an (H, W, 3) picture.

        The box is the mean of the layouts near the likeliest, weighted by their probabilities.
        The score is the contrasts' log-odds, averaged over where objects tend to be. A horizon
        gives contrast to any box, so `horizon` times the best sky's log-odds are taken off.
        """
        layouts = all_layouts(smallest, largest)
        table = cue_table(rgb, self.bins, self.bars)
        evidence = self.evidence(table, _objects_and_skies(smallest, largest))
        objects, skies = evidence[:, : len(layouts)], evidence[:, len(layouts) :]

        fits = self.weights @ objects
        nearby = _nearby(smallest, largest, int(fits.argmax()))
        box = _mean(layouts[nearby], fits[nearby]) / GRID
        # The other groups describe the training photos' subjects, and rank new categories worse.
        score = _mean(IS_CONTRAST @ objects, objects[-1]) - horizon * (IS_CONTRAST @ skies).max()
        return Composition(round(float(score), 4), *box.round(3).tolist())

    def to_bytes(self) -> bytes:
        """Write the model as a NumPy archive of plain arrays."""
        file = BytesIO()
        np.savez_compressed(file, **asdict(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(BytesIO(data), allow_pickle=False))
        return cls(bars=int(arrays.pop("bars")), **arrays)


@cache
def _objects_and_skies(smallest: float, largest: float) -> LayoutSet:
    return LayoutSet(np.vstack([all_layouts(smallest, largest), SKIES]))


@cache
def _nearby(smallest: float, largest: float, index: int) -> NDArray[np.intp]:
    layouts = all_layouts(smallest, largest)
    return np.flatnonzero(iou(layouts, layouts[index]) > NEARBY)


def _mean(values: NDArray, log_weights: NDArray[np.float32]) -> NDArray[np.float64]:
    weights = np.exp(log_weights - log_weights.max(), dtype=np.float64)
    return weights @ values / weights.sum()
