"""Writing and deleting a whole study in short transactions, so that other studies' raters go on."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Q
from django.db.models.expressions import DatabaseDefault
from django.utils import timezone

from evaluation.kinds import kind_of
from evaluation.models import Study
from evaluation.models.raters import new_token
from evaluation.results.downloads import discard_downloads
from pipeline.errors import UserError
from pipeline.jobs.stages import Claim
from pipeline.models import Job
from pipeline.storage.bulk import batched, insert

ROWS_AT_ONCE = 500
ABANDONED_AFTER = timedelta(days=1)


def save_all(rows: Iterable[Any]) -> list[int]:
    """Save new rows of one model, and give their ids."""
    batches = batched(rows, ROWS_AT_ONCE)
    return [row.pk for batch in batches for row in type(batch[0]).objects.bulk_create(batch)]


def insert_all(example: Any, fields: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Save copies of an unsaved row, with plain values for some fields. It is much the quicker."""
    meta = example._meta
    given = [meta.get_field(name) for name in fields]
    rest = [one for one in meta.concrete_fields if not one.primary_key and one not in given]
    same = tuple(one.get_db_prep_save(plain_value(example, one), connection) for one in rest)
    columns = [one.column for one in (*given, *rest)]
    for batch in batched(rows, 10 * ROWS_AT_ONCE):
        with transaction.atomic():
            insert(type(example), columns, (row + same for row in batch))


def plain_value(row: Any, field: Any) -> Any:
    value = getattr(row, field.attname)
    return field.db_default if isinstance(value, DatabaseDefault) else value


def require_unused(name: str) -> None:
    if Study.objects.filter(name=name).exists():
        raise UserError(f"There is a study called “{name}” already; choose another name.")


@contextmanager
def making(study: Study, claim: Claim[Any] | None = None) -> Iterator[None]:
    """Save a new study out of sight, and give it its name and status once the block has filled it.

    So not even a killed process leaves half a study to be found, or its name taken. A job's claim
    is finished in the same transaction, with the job's `study` set, so that it makes exactly one.
    """
    name, status = study.name, study.status
    require_unused(name)
    study.maker = claim.job.pk if claim else None
    discard_abandoned(starting=study.maker)
    study.name, study.status = new_token(), Study.Status.PARTIAL
    study.save()
    try:
        yield
        study.name, study.status, study.maker = name, status, None
        with transaction.atomic():
            study.save()
            if claim:
                claim.finish(study=study)
    except BaseException as error:
        discard(study)
        if isinstance(error, IntegrityError):
            require_unused(name)
        raise


def discard_abandoned(starting: int | None = None) -> None:
    """Delete what killed processes left half made, also in earlier tries of the job `starting`."""
    at_work = Job.objects.filter(status__in=Job.ACTIVE).values("pk")
    if starting:
        at_work = at_work.exclude(pk=starting)
    by_a_command = Q(maker=None, created__lt=timezone.now() - ABANDONED_AFTER)
    by_a_job = Q(maker__isnull=False) & ~Q(maker__in=at_work)
    for study in Study.every.filter(by_a_command | by_a_job, status=Study.Status.PARTIAL):
        discard(study)


def discard(study: Study) -> None:
    """Hide a study at once, then delete it piece by piece."""
    Study.every.filter(pk=study.pk).update(name=new_token(), status=Study.Status.PARTIAL)
    discard_downloads(study)
    delete_all(study.assignments.all())
    kind_of(study).discard(study)
    for rows in (study.items, study.tasks.all(), study.raters.all()):
        delete_all(rows)
    study.delete()


def delete_all(rows: Any) -> None:
    for batch in batched(list(rows.values_list("pk", flat=True)), ROWS_AT_ONCE):
        rows.model.objects.filter(pk__in=batch).only("pk").delete()
