"""`search`: Tezuka and Maeda's baseline, the order in which the source gave the photos."""

from pipeline.methods.base import Group, Method, Selection, selecting
from pipeline.methods.random import RANKED, Parameters
from pipeline.models import Run


def keep_order(run: Run) -> Selection:
    ranking = list(run.pool().values_list("id", flat=True)[:RANKED])
    return Selection(ranking, [Group(photo) for photo in ranking[: run.parameters["picks"]]])


METHOD = Method(
    name="search",
    summary="The order in which the source gave the photos: the baseline for rankings. Instant.",
    stages=[selecting("Order", keep_order)],
    parameters=Parameters,
    colour=5,
)
