"""A grid's answer about a photo: 1 if it is ticked, and 0 if not."""

from collections.abc import Sequence
from typing import Literal

from django.http import QueryDict

from evaluation.crowd.unseen import positions
from evaluation.kinds import NeedsConfirming
from evaluation.languages import say
from evaluation.models import Assignment
from pipeline.errors import UserError

Tick = Literal[0, 1]


class NothingTicked(NeedsConfirming):
    template = "evaluation/kinds/grid/confirm.html"


def read_ticks(posted: QueryDict, count: int, may_be_empty: bool = False) -> list[Tick | None]:
    ticked = positions(posted, "photo", count)
    if ticked and "none" in posted:
        raise UserError(say("ticked_and_none"))
    if not (ticked or "none" in posted or may_be_empty):
        raise NothingTicked(say("tick_something"))
    return [1 if at in ticked else 0 for at in range(1, count + 1)]


def suggested_ticks(page: Assignment) -> list[int]:
    """How a page arrives: ticked where its task suggests so."""
    suggested = set(page.task.suggested or ())
    return [int(item in suggested) for item in page.order]


def ticked_positions(ticks: Sequence[int | None]) -> list[str]:
    return [str(at) for at, tick in enumerate(ticks, 1) if tick]


def refused_ticks(posted: QueryDict) -> dict[str, list[str]]:
    """What a template needs to offer a refused answer again."""
    return {"ticked": posted.getlist("photo"), "unseen": posted.getlist("unseen")}
