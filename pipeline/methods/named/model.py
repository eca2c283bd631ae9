"""The fitted model of `named`, and what a run of it fixes at launch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from pipeline.errors import UserError
from pipeline.methods.deep import model as deep
from pipeline.methods.fitted import version_of
from pipeline.models import Run
from pipeline.vision.deep.arrays import read_part
from pipeline.vision.named.words import Matcher

if TYPE_CHECKING:
    from pipeline.vision.named.model import Model

SHIPPED = Path(__file__).parents[2] / "vision" / "named" / "model.npz"


def model_file() -> Path:
    return settings.NAMED_MODEL or SHIPPED


def model_version() -> str:
    return version_of(model_file(), "unset ICONIC_NAMED_MODEL")


def prepare(runs: Sequence[Run]) -> None:
    """A run's version is that of the glances, which it shares with `deep`."""
    deep.prepare(runs)
    model = model_version()
    for run in runs:
        run.inputs = {"words": run.category.words, "model": model}


def model_of(run: Run) -> "Model":
    from pipeline.vision.named.model import Model

    if run.inputs["model"] != model_version():
        raise UserError(
            "This worker's model for named is not the one that the run began with; "
            "launch a new run."
        )
    return Model.load(model_file())


@lru_cache(maxsize=1)
def matcher() -> Matcher:
    """The part that a search needs, without the libraries of the rest."""
    with np.load(model_file()) as saved:
        return Matcher(**read_part(saved, "matcher"))
