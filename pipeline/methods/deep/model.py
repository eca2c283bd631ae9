"""Which fitted model a run of `deep` uses, and the network that goes with it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings

from pipeline.errors import UserError
from pipeline.jobs.stages import Claim
from pipeline.methods import weights
from pipeline.methods.fitted import version_of
from pipeline.models import Run
from pipeline.vision.networks.sources import DINOV2_SMALL

if TYPE_CHECKING:
    from pipeline.vision.deep.model import Model
    from pipeline.vision.networks.dinov2 import Network

SHIPPED = Path(__file__).parents[2] / "vision" / "deep" / "model.npz"
# A file that holds the very numbers of an earlier one keeps its version, which runs and cached
# descriptors carry. These are the shipped model with its arrays named, and without.
SAME_NUMBERS = {"d51d8ffe8cb5": "2c196ae9a85b"}


def model_file() -> Path:
    return settings.DEEP_MODEL or SHIPPED


def model_version() -> str:
    advice = "set ICONIC_DEEP_MODEL to a file from `iconic refit-deep`, or unset it"
    digest = version_of(model_file(), advice)
    return SAME_NUMBERS.get(digest, digest)


def prepare(runs: Sequence[Run]) -> None:
    version = model_version()
    for run in runs:
        run.version = version


def feature_width() -> int:
    """How many numbers a token has, without loading the model and its libraries."""
    with np.load(model_file()) as saved:
        return len(saved["signature"])


@lru_cache(maxsize=1)
def model_of(version: str) -> "Model":
    from pipeline.vision.deep.model import load_model

    if version != model_version():
        raise UserError(
            "This worker's model for deep is not the one that the run began with; "
            "give every machine the same ICONIC_DEEP_MODEL, and launch a new run."
        )
    return load_model(model_file())


@lru_cache(maxsize=1)
def load_network(version: str, file: Path) -> "Network":
    from pipeline.vision.networks.dinov2 import Network

    signature, network = model_of(version).signature, Network(file)
    if signature.shape != network.signature.shape or not np.allclose(
        signature, network.signature, rtol=0.01, atol=0.01
    ):
        raise UserError(
            f"{file} is not the network that deep's model was fitted on; {DINOV2_SMALL.advice}."
        )
    return network


def fetch_weights(claim: Claim[Any]) -> None:
    """Download the weights if need be, and check that they suit the job's version of the model."""

    load_network(claim.job.version, weights.fetch(DINOV2_SMALL, claim.report))


def warm_up() -> None:

    if file := weights.find(DINOV2_SMALL):
        load_network(model_version(), file)
