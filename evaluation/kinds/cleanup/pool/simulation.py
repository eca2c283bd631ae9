"""Simulated raters for a whole pool, when no table says what belongs."""

import numpy as np

from evaluation.kinds.cleanup.guesses import guesses_of
from evaluation.kinds.grid.simulation import ListedTicks
from evaluation.models import Study
from evaluation.results import Results

SHARE = 0.2


class GuessedTicks(ListedTicks):
    """They tick the model's likeliest photos, since random ticks could teach it nothing."""

    def __init__(self, study: Study, lead: float, seed: int) -> None:
        guesses, rng = guesses_of(Results(study)), np.random.default_rng(seed)
        if len(guesses):
            ranked = guesses["item"][np.argsort(-guesses["chance"], kind="stable")]
        else:
            ranked = rng.permutation(list(study.items.values_list("pk", flat=True)))
        super().__init__(study, set(ranked[: round(SHARE * len(ranked))].tolist()), error=0)
