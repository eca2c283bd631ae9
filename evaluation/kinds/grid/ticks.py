"""A grid's answer about a photo: 1 if it is ticked, and 0 if not."""

from typing import Literal

from django.http import QueryDict

from evaluation.kinds import NeedsConfirming
from pipeline.errors import UserError

Tick = Literal[0, 1]


class NothingTicked(NeedsConfirming):
    template = "evaluation/kinds/grid/confirm.html"


def read_ticks(posted: QueryDict, count: int) -> list[Tick | None]:
    ticked, unseen = positions(posted, "photo", count), positions(posted, "unseen", count)
    if len(unseen - ticked) == count > 1:
        raise UserError("None of the photos had loaded. Check your connection and try again.")
    if ticked and "none" in posted:
        raise UserError("You ticked some photos and also “None of these”. Untick one or other.")
    if not ticked and "none" not in posted:
        raise NothingTicked("Tick at least one photo, or “None of these”.")
    return [1 if at in ticked else None if at in unseen else 0 for at in range(1, count + 1)]


def positions(posted: QueryDict, field: str, count: int) -> set[int]:
    """The positions, from 1, that a form field names."""
    values = set(posted.getlist(field))
    found = {at for at in range(1, count + 1) if str(at) in values}
    if len(found) < len(values):
        raise UserError("That answer names a photo that is not on this page. Please try again.")
    return found
