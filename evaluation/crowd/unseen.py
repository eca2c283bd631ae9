"""Photos that a rater never saw: the site could not send them, or the browser did not get them."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from django.http import QueryDict

from evaluation.crowd import slots
from evaluation.kinds import find_kind
from evaluation.languages import say
from evaluation.models import Assignment, Study
from pipeline.errors import UserError
from pipeline.storage.copies import display_copy
from pipeline.storage.photos import SMALL


def read_page(assignment: Assignment, posted: QueryDict) -> list[Any]:
    """A form's answer to a page. Where every photo is needed, it is whole or all None."""
    kind = find_kind(assignment.study.kind)
    count, unserved = len(assignment.order), assignment.unserved or ()
    read = partial(kind.read_page, assignment, posted)
    if not kind.needs_every_photo:
        return read_seen(posted, count, unserved, read)
    lost = positions(posted, "unseen", count)
    # The rater may give up on an image, or one that their network blocks would stop them for good.
    if unserved or (lost and "skip" in posted):
        return [None] * count
    if lost:
        raise UserError(say("image_lost"))
    return read()


def read_seen(
    posted: QueryDict, count: int, unserved: Collection[int], read: Callable[[], list[Any]]
) -> list[Any]:
    """What `read` makes of a form about `count` photos, with None for each that went unseen.

    It is refused if most of those that the site can send were lost on the way. One lost photo
    never holds a rater up, even if it is alone on its page.
    """
    unseen = positions(posted, "unseen", count).union(unserved)
    lost, sendable = len(unseen) - len(unserved), count - len(unserved)
    if lost > max(1, sendable / 2):
        raise UserError(say("all_photos_lost" if lost == sendable else "most_photos_lost"))
    if len(unseen) == count:
        return [None] * count
    return [None if at in unseen else given for at, given in enumerate(read(), 1)]


def positions(posted: QueryDict, field: str, count: int) -> set[int]:
    """The positions, from 1, that a form field names."""
    values = set(posted.getlist(field))
    found = {at for at in range(1, count + 1) if str(at) in values}
    if len(found) < len(values):
        raise UserError(say("no_such_photo"))
    return found


def can_send(sha256: str) -> bool:
    try:
        display_copy(sha256, SMALL)
    except (OSError, UserError):
        return False
    return True


def record_sending(assignment: Assignment, position: int, *, sent: bool) -> None:
    """Note whether a photo of an unanswered page was sent."""
    if assignment.submitted or position > len(assignment.order):
        return
    with slots.locked(assignment.study):
        unanswered = Assignment.objects.filter(pk=assignment.pk, submitted=None)
        before = set(unanswered.values_list("unserved", flat=True).first() or ())
        after = before - {position} if sent else before | {position}
        unanswered.update(unserved=sorted(after) or None)
        if not sent:
            log_once(assignment.study, assignment.order[position - 1])


def log_once(study: Study, item_id: int) -> None:
    # An erased photo has its line in the log already.
    if item := study.items.filter(pk=item_id).exclude(image=None).first():
        text = (
            f"Could not send the picture {item} ({item.category}): its file is missing or "
            "unreadable. It counts as not seen until the file is back."
        )
        if not study.events.filter(text=text).exists():
            study.log(text)
