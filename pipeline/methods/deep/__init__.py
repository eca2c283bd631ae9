"""`deep`: composition, distinctiveness and clusters, on frozen DINOv2 features."""

import hashlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings

from pipeline.cache import measuring
from pipeline.errors import UserError
from pipeline.jobs.stages import Stage
from pipeline.methods.base import Method, selecting
from pipeline.models import Run

SHIPPED = Path(__file__).parents[2] / "vision" / "deep" / "model.npz"


class Parameters(forms.Form):
    picks = forms.IntegerField(initial=10, min_value=1, max_value=500)
    shortlist = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=5000,
        help_text="Photos that get a close look. Blank for a twentieth of the pool, up to 500, "
        "and four for each pick at least.",
    )
    variety = forms.FloatField(
        initial=1.0,
        min_value=0,
        max_value=100,
        help_text="How much a photo loses for being like an earlier pick.",
    )


def model_file() -> Path:
    return settings.DEEP_MODEL or SHIPPED


def model_version() -> str:
    try:
        return hashlib.sha256(model_file().read_bytes()).hexdigest()[:12]
    except OSError as error:
        raise UserError(
            f"{model_file()} cannot be read; set ICONIC_DEEP_MODEL to a file "
            "from `iconic refit-deep`, or unset it."
        ) from error


def prepare(run: Run) -> None:
    run.version = model_version()


def step(name: str) -> Callable[..., Any]:
    """A function of `deep_steps`, whose libraries are too heavy to load with the method list."""
    return lambda *args: getattr(import_module("pipeline.methods.deep.selection"), name)(*args)


SHORTLIST = Stage("Shortlist", step("make_shortlist"))
METHOD = Method(
    name="deep",
    summary="The best picks: a neural network finds what the pool is about, and photos that show "
    "it large and whole. About 10 ms a photo, after an 88 MB download on first use.",
    stages=[
        Stage("Weights (MB)", step("get_weights")),
        measuring("Glance", step("glancing"), step("pool_images"), per_chunk=200),
        SHORTLIST,
        measuring("Close look", step("looking_closely"), step("shortlisted"), per_chunk=50),
        selecting("Picks and clusters", step("select")),
    ],
    parameters=Parameters,
    prepare=prepare,
    warm_up=step("warm_up"),
    template="pipeline/methods/deep.html",
)
