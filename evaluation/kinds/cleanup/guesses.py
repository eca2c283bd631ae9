"""A model's word on every photo of a clean-up's pools, as one array."""

import numpy as np
from numpy.typing import NDArray

from evaluation.models import Guesses
from evaluation.results import Results

# Where a crowd's votes were split and the model is sure, its label `prevails` over theirs.
GUESS = np.dtype(
    [("item", "<i8"), ("category", "<i8"), ("chance", "<f4"), ("label", "?"), ("prevails", "?")]
)


def stored_guesses(**where: object) -> NDArray[np.void]:
    stored = Guesses.objects.filter(**where).values_list("records", flat=True)
    return np.frombuffer(b"".join(stored), GUESS)


def guesses_of(results: Results) -> NDArray[np.void]:
    """A `GUESS` for each photo, by item id, whether people saw it or not. Empty without a model."""
    guesses = stored_guesses(pool__study=results.study)
    return guesses[np.argsort(guesses["item"], kind="stable")]


def confidence_of(guesses: NDArray[np.void]) -> NDArray[np.float64]:
    """The model's chance that its label is right. It never claims a person's certainty."""
    chance = guesses["chance"].astype(float)
    return np.where(guesses["label"], chance, 1 - chance).round(4).clip(max=0.9999)
