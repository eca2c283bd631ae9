"""`named`: picks that show what the category's name says, by SigLIP and `deep`'s glance.

Every process loads this package, so it imports `pipeline.vision`'s heavy modules in functions.
"""

from django import forms

from pipeline.jobs.stages import Stage
from pipeline.methods import deep
from pipeline.methods.base import Method, selecting
from pipeline.methods.named import looks
from pipeline.methods.named.model import prepare
from pipeline.methods.named.rounds import looking_stages
from pipeline.methods.named.selection import select
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP


class Parameters(deep.Picking):
    looks = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=20_000,
        help_text="Photos that are compared with the name. Blank for 500, or a fiftieth of the "
        "pool up to 2,000, and six for each pick at least.",
    )


def warm_up() -> None:
    import pipeline.vision.named.cascade
    import pipeline.vision.named.finding  # noqa: F401

    deep.warm_up()
    looks.warm_up()


METHOD = Method(
    name="named",
    summary="The best picks: photos that show what the category's name or description says, large "
    "and whole, in most languages. About 70 ms a photo for the first 500, and 10 ms after that.",
    stages=[
        Stage("Weights for names (MB)", looks.fetch_weights),
        *deep.GLANCING,
        *looking_stages(),
        selecting("Picks and clusters", select),
    ],
    parameters=Parameters,
    weights=[DINOV2_SMALL, SIGLIP],
    drops="These were compared with the words, and do not seem to show them.",
    colour=6,
    prepare=prepare,
    warm_up=warm_up,
    template="pipeline/methods/named.html",
)
