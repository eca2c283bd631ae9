"""Simulated raters who draw rectangles without looking at the photos."""

from collections.abc import Callable

import numpy as np

from evaluation.kinds.boxes.rectangles import Rectangle
from evaluation.models import Study

WOBBLE = 0.02  # of each edge, as a share of the photo


class SimulatedBoxes:
    """Each photo gets an invented object. There are no methods here, and so no `lead`."""

    def __init__(self, study: Study, lead: float, seed: int) -> None:
        items = study.items.values_list("pk", flat=True)
        self.place = {item: at for at, item in enumerate(items)}
        margins = np.random.default_rng(seed).uniform(0.1, 0.3, (len(self.place), 4))
        self.objects = np.hstack([margins[:, :2], 1 - margins[:, 2:]])

    def rater(self, rng: np.random.Generator, careless: bool) -> Callable[[int], Rectangle]:
        """A careless one boxes the whole photo."""
        if careless:
            return lambda item: [0, 0, 1, 1]
        drawn = (self.objects + rng.uniform(-WOBBLE, WOBBLE, self.objects.shape)).round(5)
        return lambda item: drawn[self.place[item]].tolist()
