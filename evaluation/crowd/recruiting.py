"""How raters arrive, and who they are."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils import timezone

from evaluation.crowd import slots
from evaluation.languages import say
from evaluation.models import Rater, Recruiting, Study
from pipeline.errors import UserError

ID_PARAMETERS = {
    Recruiting.PROLIFIC: ("PROLIFIC_PID", "SESSION_ID"),
    Recruiting.CONNECT: ("participantId", "assignmentId"),
}
ID = re.compile(r"[\w.@-]{1,200}")
PROLIFIC_QUERY = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)


def entry_link(study: Study) -> str:
    """What to hand out, or paste into the platform. Connect adds its own parameters."""
    return prolific_link(study) if study.recruiting == Recruiting.PROLIFIC else study.link


def prolific_link(study: Study) -> str:
    return study.link + PROLIFIC_QUERY


class BadLink(UserError):
    """Its sentence is for the visitor."""


class Visitor(NamedTuple):
    """Where somebody comes from, and their ids there."""

    platform: Recruiting = Recruiting.OPEN
    participant: str = ""
    submission: str = ""


def identify(query: Mapping[str, Any]) -> Visitor:
    for platform, (person, work) in ID_PARAMETERS.items():
        if person in query:
            # The pattern refuses a placeholder that the platform left unfilled.
            if not ID.fullmatch(participant := query[person].strip()):
                raise missing_id(platform)
            submission = query.get(work, "").strip()
            return Visitor(platform, participant, submission if ID.fullmatch(submission) else "")
    return Visitor()


def require_route(study: Study, visitor: Visitor) -> None:
    """For newcomers only, so that changing the route locks out nobody who is midway."""
    if study.recruiting == Recruiting.INVITATION:
        raise BadLink(say("by_invitation"))
    if study.recruiting not in (Recruiting.OPEN, visitor.platform):
        raise missing_id(Recruiting(study.recruiting))


def missing_id(platform: Recruiting) -> BadLink:
    return BadLink(say("lacks_id", platform=platform.label))


def returning(study: Study, platform: str, participant: str) -> Rater | None:
    """The rater that has this id on that platform."""
    known = study.raters.filter(recruited=platform, participant__iexact=participant)
    return known.first() if participant else None


def enrol(study: Study, platform: str, participant: str, submission: str = "") -> Rater:
    """Make a rater of a visitor who has consented. An id makes only one, however often it comes."""
    with slots.locked(study):
        return returning(study, platform, participant) or study.raters.create(
            recruited=platform,
            participant=participant,
            submission=submission,
            consented=timezone.now(),
        )


def adopt(rater: Rater, visitor: Visitor) -> bool:
    """Give an id to a browser's nameless rater, unless they have begun without it."""
    with slots.locked(rater.study):
        nameless = Rater.objects.filter(pk=rater.pk, participant="", assignments=None)
        is_free = not returning(rater.study, visitor.platform, visitor.participant)
        ids = {"participant": visitor.participant, "submission": visitor.submission}
        return is_free and bool(nameless.update(recruited=visitor.platform, **ids))
