"""Which task a rater gets next."""

import random
from typing import NamedTuple

from evaluation.crowd import checks, places, queries, slots
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Rater, Study

# A claim looks no further down the least-rated tasks, so its cost does not grow with the study.
CANDIDATES = 200
AHEAD = 8  # tasks that a volunteer holds at most, so that one who leaves blocks little


class Slot(NamedTuple):
    """Room on a task, just taken."""

    task_id: int
    items: list[int]
    total: int | None  # how many pages the rater can expect in all, if that is known
    is_check: bool = False
    turn: int = 0  # how many raters had the task before, if that is known


def take_slot(rater: Rater, number: int, total: int | None) -> Slot | None:
    """`total` is what the rater's last page said."""
    study, kind, held = rater.study, kind_of(rater.study), len(rater.place or [])
    if number < held or (number == held and rater.is_from_platform):
        return slot_in_place(rater, number, total)
    if queries.any_overdue(study):
        places.free_lapsed_volunteers(study)
    if kind.on_demand:
        return slot_made_to_order(rater, number)
    if rater.is_from_platform and (rater.place or number == 1):
        places.deal(rater)
        return slot_in_place(rater, number, total)
    take = slot_with_more_ahead if kind.looks_ahead else least_rated_slot
    if slot := take(rater, number):
        return slot
    for dropout in places.lapsed(study):
        slots.release_unanswered(dropout)  # a volunteer needs no whole place
        if slot := take(rater, number):
            return slot
    return None


def slot_in_place(rater: Rater, number: int, total: int | None) -> Slot | None:
    while rater.place and number <= len(rater.place):
        task = rater.place[number - 1]
        if found := queries.set_aside(task):
            items, is_check, turn = found
            if number < len(rater.place):
                kind_of(rater.study).prepare(rater, rater.place[number])
            return Slot(task, items, rater.pages_due or total, is_check, turn)
        places.skip(rater, task)
    return None


def slot_made_to_order(rater: Rater, number: int) -> Slot | None:
    study, kind = rater.study, kind_of(rater.study)
    if rater.is_from_platform and number == 1 and has_work(study):
        rater.pages_due = places.pages_each(study)
        rater.save(update_fields=["pages_due"])
    if not (task := kind.make_task(study, rater)):
        kind.out_of_tasks(study)
        return None
    task.taken += 1
    task.save()
    kind.after_task(task)
    return Slot(task.pk, task.items, rater.pages_due)


def least_rated_slot(rater: Rater, number: int) -> Slot | None:
    if not (offers := queries.offers(rater.study, rater, CANDIDATES)):
        return None
    total = number - 1 + len(offers)
    fewest = min(taken for taken, _ in offers)
    # Ties rotate with the rater, as the rows of a Latin square do, which balances the order.
    tied = (pk for taken, pk in offers if taken == fewest)
    chosen = min(tied, key=lambda pk: (pk - rater.pk) % total)
    return Slot(chosen, queries.take(chosen), total if len(offers) < CANDIDATES else None)


def slot_with_more_ahead(rater: Rater, number: int) -> Slot | None:
    study, place = rater.study, rater.place or []
    found, waiting = queries.offers(study, rater, CANDIDATES), place[number - 1 :]
    offers = sorted((taken, random.random(), pk) for taken, pk in found if pk not in waiting)
    work = checks.work_in(study, len(place))
    wanted = min(AHEAD, study.pages_per_rater - work) if study.pages_per_rater else AHEAD
    places.extend(rater, [pk for *_, pk in offers[: max(0, wanted)]])
    total = checks.with_checks(study, work + len(offers)) if len(found) < CANDIDATES else None
    return slot_in_place(rater, number, total)


def has_work(study: Study, rater: Rater | None = None) -> bool:
    """Whether a claim by this rater, or by a newcomer, would get a page. It changes nothing."""
    if (kind := kind_of(study)).on_demand:
        return kind.make_task(study, rater) is not None
    lapsed = slots.overdue(study)
    if rater:
        lapsed = lapsed.exclude(task__assignments__rater=rater)
    return bool(queries.offers(study, rater, 1)) or lapsed.exists()


def upcoming_items(page: Assignment) -> list[int]:
    """The items of the page after this one, if they are known. Their sides are not."""
    place = page.rater.place or []
    found = queries.set_aside(place[page.number]) if page.number < len(place) else None
    return found[0] if found else []
