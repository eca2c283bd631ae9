"""Hand tasks to raters and record their answers."""

import random
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from evaluation.crowd import quality, queries, slots
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Rater, Study
from pipeline.errors import UserError

# A claim looks no further down the least-rated tasks, so its cost does not grow with the study.
CANDIDATES = 200


class Slot(NamedTuple):
    """A place on a task, just taken."""

    task_id: int
    items: list[int]
    total: int | None  # how many pages the rater can expect in all, if that is known


def resume(rater: Rater) -> Assignment | None:
    """The page that the rater has yet to answer, claiming one if need be."""
    with slots.locked(rater.study):
        rater.refresh_from_db(fields=["excluded", "finished"])
        last = rater.assignments.order_by("number").last()
        if last and not last.submitted and not rater.excluded:
            return last
        return claim(rater, last.number + 1 if last else 1)


def awaited_page(rater: Rater) -> Assignment | None:
    """The page in their hands that a closing study waits for, if any."""
    if rater.study.status != Study.Status.CLOSED:
        return None
    return rater.study.pages_in_hand().filter(rater=rater).first()


def submit(assignment: Assignment, answer: list[Any], reply: str = "") -> Assignment | None:
    """Record an answer and claim the rater's next page, in one commit.

    The first submission wins: a repeat changes nothing and gives None. `reply` is what the rater
    chose in the page's instruction check.
    """
    rater, kind = assignment.rater, kind_of(assignment.rater.study)
    if not kind.fits(answer, len(assignment.order)):
        raise UserError(f"That is not an answer to this page of a {kind.name} study.")
    with slots.locked(rater.study):
        if not record(assignment, answer, reply):
            return None
        if assignment.after_close:  # it changes nothing, not even by getting its rater excluded
            return None
        kind.after_answer(assignment)
        is_over = rater.study.status == Study.Status.CLOSED
        if is_over and rater.study.is_full():  # the pages that it waited for have all come
            Study.objects.filter(pk=rater.study_id).update(closed_early=False)
        if is_over or assignment.number >= quality.PAGES_BEFORE_RULES:
            quality.apply_rules(rater)
        return claim(rater, assignment.number + 1)


def record(assignment: Assignment, answer: list[Any], reply: str) -> bool:
    rater, study, now = assignment.rater, assignment.rater.study, timezone.now()
    seconds = (now - (assignment.claimed or now)).total_seconds()
    fields = {
        "answer": answer,
        "submitted": now,
        "seconds": round(seconds, 3),
        "expires": None,
        "late": seconds > study.lease_minutes * 60,
        "hasty": seconds < study.least_seconds * len(answer),
        "uniform": kind_of(study).is_uniform(answer),
        "attentive": reply == assignment.asked if assignment.asked else None,
    }
    if not queries.write_answer(assignment, fields):
        return False
    if not assignment.holding:  # the lease lapsed, or the rater was excluded
        slots.retake(rater.assignments.filter(pk=assignment.pk, rater__excluded=False))
        rater.refresh_from_db(fields=["excluded"])
    return True


def claim(rater: Rater, number: int) -> Assignment | None:
    study = rater.study
    if study.status != Study.Status.OPEN:
        return None
    slot = take_slot(rater, number) if may_do(rater, number) else None
    if slot is None:
        if number > 1:
            finish(rater)
        return None
    if rater.finished:
        rater.finished = None
        rater.save(update_fields=["finished"])
    now = timezone.now()
    return Assignment.objects.create(
        study=study,
        rater=rater,
        task_id=slot.task_id,
        number=number,
        total=min(filter(None, [slot.total, study.pages_per_rater]), default=None),
        order=random.sample(slot.items, len(slot.items)),
        asked=quality.check_word(study, number),
        claimed=now,
        expires=now + timedelta(minutes=study.lease_minutes),
    )


def may_do(rater: Rater, number: int) -> bool:
    if rater.finished and rater.is_from_platform:  # their platform has closed their submission
        return False
    return not rater.excluded and number <= (rater.study.pages_per_rater or number)


def take_slot(rater: Rater, number: int) -> Slot | None:
    """Take a slot of the least-rated task, or of one that the kind makes for this rater."""
    study, kind = rater.study, kind_of(rater.study)
    if queries.any_overdue(study):
        slots.release(slots.overdue(study))
    if kind.on_demand:
        if not (task := kind.make_task(study, rater)):
            kind.out_of_tasks(study)
            return None
        task.taken += 1
        task.save()
        return Slot(task.pk, task.items, None)
    if not (offers := queries.offers(study, rater, CANDIDATES)):
        return None
    total = number - 1 + len(offers)
    fewest = min(taken for taken, _ in offers)
    # Ties rotate with the rater, as the rows of a Latin square do, which balances the order.
    tied = (pk for taken, pk in offers if taken == fewest)
    chosen = min(tied, key=lambda pk: (pk - rater.pk) % total)
    return Slot(chosen, queries.take(chosen), total if len(offers) < CANDIDATES else None)


def finish(rater: Rater) -> None:
    if not rater.finished:
        rater.finished = timezone.now()
        rater.save(update_fields=["finished"])
        quality.apply_rules(rater)


def has_more(rater: Rater, number: int) -> bool:
    """Whether a page has come free for a rater who had run out of them."""
    study = rater.study
    is_open = study.status == Study.Status.OPEN
    return is_open and may_do(rater, number) and has_work(study, rater)


def has_work(study: Study, rater: Rater | None = None) -> bool:
    """Whether a claim by this rater, or by a newcomer, would get a page. It changes nothing."""
    if (kind := kind_of(study)).on_demand:
        return kind.make_task(study, rater) is not None
    lapsed = slots.overdue(study)
    if rater:
        lapsed = lapsed.exclude(task__assignments__rater=rater)
    return bool(queries.offers(study, rater, 1)) or lapsed.exists()
