"""Hand tasks to raters and record their answers."""

from typing import Any

from django.db.models import F
from django.utils import timezone

from evaluation.crowd import checks, leases, offers, places, quality, queries, slots, states
from evaluation.crowd.states import State
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Item, Rater, Study, Submitted
from evaluation.models.raters import VOID
from pipeline.errors import UserError

# What others can change about a rater while their request waits for the lock.
STANDING = ("excluded", "finished", "pages_due", "place", "submission_status")


def resume(rater: Rater) -> Assignment | None:
    """The page that the rater has yet to answer, claiming one if need be."""
    with slots.locked(rater.study):
        rater.refresh_from_db(fields=STANDING)
        last = states.last_page(rater)
        if last and not last.submitted:
            return last if may_do(rater, last.number) else None
        return claim(rater, last.number + 1 if last else 1)


def may_show(page: Assignment) -> bool:
    """Whether an unanswered page is still its rater's to do, and now."""
    study = page.rater.study
    if study.paused or not may_do(page.rater, page.number):
        return False
    return study.is_running or study.pages_in_hand().filter(pk=page.pk).exists()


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
            rater.study.refresh_from_db(fields=["status", "closed"])
            if states.had_dropped_out(rater, assignment):
                slots.release_unanswered(rater)
            else:
                finish(rater, assignment.number)
            return None
        make_up_for_unseen(assignment)
        kind.after_answer(assignment)
        is_over = rater.study.status == Study.Status.CLOSED
        if is_over and rater.study.is_full():  # the pages that it waited for have all come
            Study.objects.filter(pk=rater.study_id).update(closed_early=False)
        if is_over or assignment.number >= quality.PAGES_BEFORE_RULES:
            quality.apply_rules(rater)
        return claim(rater, assignment.number + 1, assignment.total)


def record(assignment: Assignment, answer: list[Any], reply: str) -> bool:
    rater, study, now = assignment.rater, assignment.rater.study, timezone.now()
    elapsed = (now - (assignment.claimed or now)).total_seconds()
    seconds = max(0, elapsed - leases.seconds_waited(assignment, now))
    was_cut_off = study.closed and assignment.expires and assignment.expires >= study.closed
    fields = {
        "answer": answer,
        "submitted": now,
        "seconds": round(seconds, 3),
        "expires": None,
        "late": assignment.late or (seconds > study.lease_minutes * 60 and not was_cut_off),
        # They may have worked on through a pause, so here it is not taken off.
        "hasty": elapsed < study.least_seconds * len(answer),
        "uniform": kind_of(study).takes_no_looking(assignment, answer),
        "habit": kind_of(study).habit(answer),
        "attentive": reply == assignment.asked if assignment.asked else None,
    }
    if not queries.write_answer(assignment, fields):
        return False
    if not assignment.holding:  # the lease lapsed, or the rater no longer counts
        rater.refresh_from_db(fields=STANDING)
        is_last = rater.counts and assignment.number == rater.pages_due
        if (rater.may_work or is_last) and not assignment.after_close:
            if rater.place:
                places.reinstate(rater)
            else:
                slots.retake(rater.assignments.filter(pk=assignment.pk))
            assignment.holding = True
    return True


def make_up_for_unseen(assignment: Assignment) -> None:
    """A page that mostly failed to load gets one more rater, up to twice the quota."""
    study, answer = assignment.rater.study, assignment.answer or []
    if 2 * answer.count(None) > len(answer) and not kind_of(study).on_demand:
        unseen = [item for item, one in zip(assignment.order, answer, strict=True) if one is None]
        if 2 * Item.objects.filter(pk__in=unseen).exclude(image=None).count() > len(answer):
            task = study.tasks.filter(pk=assignment.task_id, quota__range=(1, 2 * study.quota - 1))
            task.update(quota=F("quota") + 1)


def claim(rater: Rater, number: int, total: int | None = None) -> Assignment | None:
    """Hand out a rater's next page or, if they have had their last, record that they finished.

    A pause hides the page but does not hold it back, so that nobody waits for a receipt.
    """
    study = rater.study
    is_due = study.is_running and may_do(rater, number)
    slot = offers.take_slot(rater, number, total) if is_due else None
    if slot is None:
        if number > 1:
            finish(rater, number - 1)
        return None
    return queries.create_assignment(
        study=study,
        rater=rater,
        task_id=slot.task_id,
        number=number,
        total=min(filter(None, [slot.total, most_pages(study)]), default=None),
        order=kind_of(study).arrange(slot.items, slot.turn),
        is_check=slot.is_check,
        asked=quality.check_word(study, number),
        claimed=None if study.paused else timezone.now(),
        expires=leases.lease_end(study),
    )


def most_pages(study: Study) -> int | None:
    return study.pages_per_rater and checks.with_checks(study, study.pages_per_rater)


def may_do(rater: Rater, number: int) -> bool:
    if rater.finished and rater.is_from_platform:  # their platform has closed their submission
        return False
    return rater.may_work and number <= (rater.pages_due or most_pages(rater.study) or number)


def finish(rater: Rater, pages: int) -> None:
    """Record that a rater has earned the receipt. A close makes those pages their whole share."""
    if rater.finished or rater.submission_status in VOID:
        return
    if rater.submission_status == Submitted.TIMED_OUT and pages != rater.pages_due:
        # They hold no page now, so no lease would ever free their place.
        (places.vacate if rater.study.is_running else slots.release_unanswered)(rater)
        return
    rater.finished = timezone.now()
    if rater.is_from_platform or rater.excluded or not rater.study.is_running:
        rater.pages_due = pages
        slots.release_unanswered(rater)
    rater.save(update_fields=["finished", "pages_due"])
    if rater.study.is_running:
        quality.apply_rules(rater)
        quality.compare_again(rater)


def settle(rater: Rater) -> tuple[State, Assignment | None]:
    """A visiting rater's state and latest page. One who is about to get the receipt finishes."""
    last = states.last_page(rater)
    if is_owed_receipt(rater, last):
        with slots.locked(rater.study):
            rater.refresh_from_db(fields=STANDING)
            if is_owed_receipt(rater, last := states.last_page(rater)):
                finish(rater, states.pages_answered(last))
    return states.state_of(rater, last), last


def is_owed_receipt(rater: Rater, last: Assignment | None) -> bool:
    state = states.state_of(rater, last)
    if state == State.DROPPED and rater.study.closed and not rater.is_from_platform:
        return states.pages_answered(last) > 0  # a volunteer's share is what they chose to do
    return state == State.STOPPED


def has_more(rater: Rater, number: int) -> bool:
    """Whether a page has come free for a rater who had run out of them."""
    study = rater.study
    is_open = study.status == Study.Status.OPEN
    return is_open and may_do(rater, number) and offers.has_work(study, rater)
