"""A study's life: draft, open, paused, closed. Every change goes into its log."""

from django.db.models import F
from django.utils import timezone

from evaluation.crowd import quality, slots
from evaluation.kinds import find_kind, kind_of
from evaluation.models import Declined, Study
from evaluation.models.studies import DEFAULT_KIND, MOST_RATERS
from evaluation.studies.saving import discard, discard_abandoned
from pipeline.errors import UserError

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
    study.opened, study.closed = study.opened or timezone.now(), None
    move(study, Status.OPEN, "Opened the study.", author)
    kind_of(study).after_opening_or_closing(study)


def pause_study(study: Study, author: str = "") -> None:
    if study.status != Status.OPEN:
        raise UserError(f"“{study}” is not open, so there is nothing to pause.")
    move(study, Status.PAUSED, "Paused the study.", author)


def close_study(study: Study, author: str = "") -> None:
    if study.is_draft:
        raise UserError(f"“{study}” is a draft. Open it first, or delete it.")
    study.closed = study.closed or timezone.now()
    move(study, Status.CLOSED, "Closed the study.", author)
    quality.apply_rules_to_the_unfinished(study)
    kind_of(study).after_opening_or_closing(study)


CHANGES = {"open": open_study, "pause": pause_study, "close": close_study}


def move(study: Study, status: Status, text: str, author: str) -> None:
    if study.status != status:
        with slots.locked(study):
            study.status = status
            study.save(update_fields=["status", "opened", "closed"])
            study.log(text, author)


def raise_quota(study: Study, quota: int, author: str = "") -> None:
    require_joinable(study)
    with slots.locked(study):
        study.refresh_from_db(fields=["quota"])
        if not study.quota < quota <= MOST_RATERS:
            raise UserError(f"Give a number of raters above {study.quota}, up to {MOST_RATERS:,}.")
        if not kind_of(study).on_demand:
            study.tasks.exclude(quota=0).update(quota=F("quota") + quota - study.quota)
        label = kind_of(study).quota_label.lower()
        study.log(f"Raised the {label} from {study.quota} to {quota}.", author)
        study.quota = quota
        study.save(update_fields=["quota"])
    kind_of(study).recount(study, list(study.tasks.exclude(taken=0).values_list("pk", flat=True)))


def delete_study(study: Study) -> None:
    if study.status in (Status.OPEN, Status.PAUSED):
        raise UserError(f"Close “{study}” before you delete it.")
    if study.opened and study.kind == DEFAULT_KIND and not study.simulated:
        sources = study.categories.exclude(source=None).values_list("source", flat=True)
        Declined.objects.bulk_create(
            [Declined(category_id=pk) for pk in sources], ignore_conflicts=True
        )
    discard(study)
    discard_abandoned()  # such as a rehearsal of it that was cut short
