"""`deep`: composition, distinctiveness and clusters, on frozen DINOv2 features.

Every process loads this package, so it imports `pipeline.vision`'s heavy modules in functions.
"""

from django import forms

from pipeline.cache import measuring
from pipeline.jobs.stages import Stage
from pipeline.methods.base import Method, selecting
from pipeline.methods.deep.descriptors import close_look, glancing
from pipeline.methods.deep.model import fetch_weights, prepare, warm_up
from pipeline.methods.deep.selection import select
from pipeline.methods.deep.shortlist import SHORTLIST, pool_images, shortlisted_images
from pipeline.models import Run
from pipeline.vision.networks.sources import DINOV2_SMALL


class Picking(forms.Form):
    picks = forms.IntegerField(initial=10, min_value=1, max_value=500)
    variety = forms.FloatField(
        initial=1.0,
        min_value=0,
        max_value=100,
        help_text="How much a photo loses for being like an earlier pick.",
    )


class Parameters(Picking):
    shortlist = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=5000,
        help_text="Photos that get a close look. Blank for a twentieth of the pool, up to 500, "
        "and four for each pick at least.",
    )


GLANCING: list[Stage[Run]] = [
    Stage("Weights (MB)", fetch_weights),
    glancing(lambda run: run.version, pool_images),
]

METHOD = Method(
    name="deep",
    summary="A neural network finds what the pool is about, without reading its name, and photos "
    "that show that large and whole. About 10 ms a photo.",
    stages=[
        *GLANCING,
        SHORTLIST,
        measuring("Close look", close_look, shortlisted_images, per_chunk=50),
        selecting("Picks and clusters", select),
    ],
    parameters=Parameters,
    weights=[DINOV2_SMALL],
    colour=3,
    prepare=prepare,
    warm_up=warm_up,
    template="pipeline/methods/deep.html",
)
