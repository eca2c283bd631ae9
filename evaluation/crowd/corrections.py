"""Going back to a page that has been sent, to put a slip right."""

from typing import Any

from evaluation.crowd import slots
from evaluation.kinds import kind_of
from evaluation.languages import say
from evaluation.models import Assignment, Rater
from pipeline.errors import UserError


def may_change_answers(rater: Rater) -> bool:
    """Where methods are judged, or work is paid for, the first answer stands."""
    study = rater.study
    is_at_work = study.is_running and not study.paused and rater.may_work
    return kind_of(study).is_labelling and is_at_work and not rater.is_from_platform


def may_go_back(page: Assignment) -> bool:
    """Whether the page before this one may be corrected."""
    is_in_reach = page.rater.is_admin or not page.submitted
    return bool(page.pk) and page.number > 1 and is_in_reach and may_change_answers(page.rater)


def may_correct(page: Assignment) -> bool:
    """An admin may correct any page of their own, and a volunteer their latest."""
    rater = page.rater
    if not (page.submitted and may_change_answers(rater)):
        return False
    later = rater.assignments.filter(number__gt=page.number, submitted__isnull=False)
    return rater.is_admin or not later.exists()


def correct(page: Assignment, answer: list[Any]) -> None:
    """Replace a page's answer. A photo that failed to load this time keeps its earlier one."""
    study, kind = page.study, kind_of(page.study)
    with slots.locked(study):
        study.refresh_from_db(fields=["status", "paused"])
        page.refresh_from_db(fields=["answer"])
        if not may_correct(page):
            raise UserError(say("too_late_to_correct"))
        pairs = zip(page.answer or [], answer, strict=True)
        answer = [before if now is None else now for before, now in pairs]
        if answer == page.answer:
            return
        page.answer, page.uniform = answer, kind.takes_no_looking(page, answer)
        page.save(update_fields=["answer", "uniform"])
        study.log(f"{page.rater} corrected their page {page.number}.", rater=page.rater)
        kind.recount(study, [page.task_id])
