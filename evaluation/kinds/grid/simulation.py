"""Simulated raters who tick photos without looking at them."""

import random
from collections.abc import Callable

import numpy as np

from evaluation.models import Pick, Study


class SimulatedTicks:
    """Each photo gets an invented appeal, which is higher by `lead` for the first arm's picks."""

    def __init__(self, study: Study, lead: float, seed: int) -> None:
        known = dict(study.items.values_list("pk", "known"))
        self.place = {item: at for at, item in enumerate(known)}
        favoured = set(Pick.objects.filter(arm=study.arms.first()).values_list("item", flat=True))
        # The chance that an ordinary rater ticks each item.
        self.appeal = np.random.default_rng(seed).beta(0.5, 0.5, len(known)) * (1 - lead)
        for at, (item, answer) in enumerate(known.items()):
            if answer is not None:
                self.appeal[at] = 0.95 if answer else 0.05
            elif item in favoured:
                self.appeal[at] += lead

    def rater(self, rng: np.random.Generator, careless: bool) -> Callable[[int], int]:
        """A careless one ticks everything."""
        ticks = rng.random(len(self.appeal)) < self.appeal + rng.normal(0, 0.05)
        return lambda item: int(careless or ticks[self.place[item]])


class ListedTicks:
    """Raters tick the items that belong. Each of their votes errs with the chance `error`."""

    def __init__(self, study: Study, belonging: set[int], error: float) -> None:
        self.belonging, self.error = belonging, error
        self.first = study.items.values_list("pk", flat=True).first() or 0

    def rater(self, rng: np.random.Generator, careless: bool) -> Callable[[int], int]:
        """None is careless. A photo's vote depends on neither its page nor its place there."""
        own = int(rng.integers(2**32))

        def errs(item: int) -> bool:
            return random.Random(f"{own} {item - self.first}").random() < self.error

        return lambda item: int((item in self.belonging) != errs(item))
