"""A study's life: draft, open, paused, closed. Every change goes into its log."""

from collections.abc import Callable
from functools import partial

from django.db.models import F
from django.utils import timezone

from evaluation.crowd import leases, practice, quality, slots
from evaluation.crowd.prolific import polling
from evaluation.kinds import find_kind, kind_of
from evaluation.models import Declined, Listing, Study
from evaluation.models.studies import DEFAULT_KIND, MOST_RATERS
from evaluation.studies.copying import copy_soon
from evaluation.studies.freeing import freeing_images_of
from evaluation.studies.saving import discard, discard_abandoned
from pipeline.errors import UserError
from pipeline.wording import counted

Status = Study.Status


def require_draft(study: Study) -> None:
    if not Study.objects.filter(pk=study.pk, status=Status.DRAFT).exists():
        raise UserError(f"“{study}” has been opened, so its photos and rules are fixed.")


def require_joinable(study: Study) -> None:
    if study.imported or study.simulated:
        raise UserError(f"“{study}” holds imported or simulated votes, so people cannot join it.")
    find_kind(study.kind)


def open_study(study: Study, author: str = "") -> None:
    require_joinable(study)
    if not study.items.filter(withdrawn=False).exists():
        raise UserError(f"“{study}” has no photos to show. Put back one that was withdrawn.")
    with slots.locked(study):
        study.refresh_from_db()
        was_final = study.status == Status.CLOSED and not study.closed_early
        if study.is_draft:
            drop_empty_practice(study)
        leases.after_pause(study)
        leases.after_close(study)
        study.opened, study.closed = study.opened or timezone.now(), None
        move(study, Status.OPEN, "Opened the study.", author)
        tasks = count_held_back(study)
        if was_final and not study.next_quota:
            extend(study)
    if study.next_quota:
        raise_quota(study, study.next_quota, author)
    if tasks:
        kind_of(study).recount(study, tasks)
    kind_of(study).after_opening_or_closing(study)
    copy_soon(study)
    polling.follow(study)


def drop_empty_practice(study: Study) -> None:
    if study.practice and not practice.has_practice(study):
        study.practice = False
        study.save(update_fields=["practice"])
        study.log("Left out the practice page, since these instructions have no pictures for it.")


def count_held_back(study: Study) -> list[int]:
    """Count the pages that came while it was closed, and give their tasks."""
    held_back = study.assignments.filter(after_close=True)
    if not (count := held_back.count()):
        return []
    raters = [one for one in study.raters.filter(pk__in=held_back.values("rater")) if one.may_work]
    theirs = study.assignments.filter(rater__in=raters)
    slots.retake(theirs)
    held_back.update(after_close=False)
    study.log(f"Counted the {counted(count, 'page')} sent while it was closed.")
    return list(theirs.values_list("task", flat=True).distinct())


def extend(study: Study) -> None:
    """Going on after a look at the results is one more chance of a false lead."""
    if study.answers().exists():
        study.extensions += 1
        study.save(update_fields=["extensions"])


def pause_study(study: Study, author: str = "") -> None:
    """Prolific's clock cannot be stopped, so those who came through a listing may finish."""
    with slots.locked(study):
        study.refresh_from_db(fields=["status", "opened", "closed"])
        if study.status != Status.OPEN:
            raise UserError(f"“{study}” is not open, so there is nothing to pause.")
        study.paused = None if Listing.published(study) else timezone.now()
        move(study, Status.PAUSED, "Paused the study.", author)
    polling.follow(study)


def close_study(study: Study, author: str = "", *, wait: bool = False) -> None:
    """Its results are final from now or, with `wait`, once the pages in hand are in or lapse."""
    with slots.locked(study):
        study.refresh_from_db(fields=["status", "paused", "closed"])
        if study.is_draft:
            raise UserError(f"“{study}” is a draft. Open it first, or delete it.")
        if study.status == Status.CLOSED and (wait or not study.is_closing):
            return
        leases.after_pause(study)
        study.status, study.closed = Status.CLOSED, timezone.now()
        if not wait:
            leases.end(study.assignments.all(), study.closed)
        awaited = study.pages_in_hand().count()
        study.closed_early = not study.is_full()
        study.save(update_fields=["status", "paused", "closed", "closed_early"])
        waiting = f", and waited for {counted(awaited, 'page')} in hand" if awaited else ""
        study.log(f"Closed the study{waiting}.", author)
        study.joins.all().delete()
    quality.apply_rules_to_the_rest(study)
    kind_of(study).after_opening_or_closing(study)
    polling.follow(study)


CHANGES: dict[str, Callable[..., None]] = {
    "open": open_study,
    "pause": pause_study,
    "close": close_study,
    "wind-down": partial(close_study, wait=True),
}


def move(study: Study, status: Status, text: str, author: str) -> None:
    if study.status != status:
        with slots.locked(study):
            study.status = status
            study.save(update_fields=["status", "opened", "paused", "closed"])
            study.log(text, author)


def raise_quota(study: Study, quota: int, author: str = "") -> None:
    """A closed study is final, so there it waits for the reopening."""
    require_joinable(study)
    label = kind_of(study).quota_label.lower()
    with slots.locked(study):
        study.refresh_from_db(fields=["status", "quota", "extensions"])
        if not study.quota < quota <= MOST_RATERS:
            raise UserError(f"Give a number of raters above {study.quota}, up to {MOST_RATERS:,}.")
        if study.status == Status.CLOSED:
            study.next_quota = quota
            study.save(update_fields=["next_quota"])
            study.log(f"The {label} will be raised to {quota} if the study is reopened.", author)
            return
        if not kind_of(study).on_demand:
            study.tasks.exclude(quota=0).update(quota=F("quota") + quota - study.quota)
        study.log(f"Raised the {label} from {study.quota} to {quota}.", author)
        study.quota, study.next_quota = quota, None
        study.save(update_fields=["quota", "next_quota"])
        extend(study)
    kind_of(study).recount(study, list(study.tasks.exclude(taken=0).values_list("pk", flat=True)))
    polling.follow(study)


def delete_study(study: Study) -> None:
    if study.is_running:
        raise UserError(f"Close “{study}” before you delete it.")
    if study.is_closing:
        raise UserError(f"“{study}” is waiting for pages in raters’ hands; stop waiting first.")
    polling.require_settled(study)
    if study.opened and study.kind == DEFAULT_KIND and not study.simulated:
        sources = study.categories.exclude(source=None).values_list("source", flat=True)
        Declined.objects.bulk_create(
            [Declined(category_id=pk) for pk in sources], ignore_conflicts=True
        )
    with freeing_images_of(study):
        discard(study)
        discard_abandoned()  # such as a rehearsal of it that was cut short
