"""How a job moves through its stages. The database is the whole record of that.

An active job always has an unfinished chunk, because the transaction that finishes a stage's
last chunk also adds the next stage's first. So whatever is killed, work can go on from the rows.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.jobs.progress import stage_times
from pipeline.models import Chunk, Job
from pipeline.storage import disk, local
from pipeline.storage.logs import redact

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
# A chunk of photos that shows no progress for this long, plus a second for each, has hung.
PATIENCE = timedelta(minutes=2)


@dataclass(frozen=True)
class Stage:
    """One step of a job.

    `plan(job)` divides it into chunks, each a list of JSON items; without a plan it is one chunk.
    `work(share)` does a chunk, perhaps more than once, and may return bytes for `Job.outputs`.
    `set_aside(job, item)` gives up on an item that keeps crashing or hanging its worker. To find
    that item its chunk is split, so such a stage stores its results rather than returning them.
    """

    name: str
    work: Callable[["Share"], bytes | None]
    plan: Callable[[Any], Iterable[list[Any]]] | None = None
    set_aside: Callable[[Any, Any], None] | None = None


class ClaimLost(Exception):
    """The job was cancelled or deleted, or its chunk was given to another worker."""


class Share:
    """A chunk in the hands of the worker that claimed it."""

    def __init__(self, chunk: Chunk) -> None:
        self.job: Any = chunk.job.specific()
        self.items: list[Any] = chunk.items
        self.chunk = chunk
        self.added: list[Chunk] = []
        self.finished = False
        self._began = time.monotonic()

    @property
    def stage(self) -> Stage:
        return self.job.stages()[self.chunk.stage]

    def due(self) -> Any:
        watched = self.items and self.stage.set_aside
        return Now() + (PATIENCE + timedelta(seconds=len(self.items))) if watched else None

    def held(self) -> QuerySet[Chunk]:
        return Chunk.objects.filter(pk=self.chunk.pk, claim=self.chunk.claim)

    def report(self, done: int, total: int) -> None:
        """Show how far a long chunk has got. Each call is a write, so call it sparingly."""
        self.held().update(progress=done, size=total, due=self.due())

    def add(self, items: list[Any]) -> None:
        """Add a chunk to this stage when this one finishes, for work found on the way."""
        self.added.append(Chunk(job=self.job, stage=self.chunk.stage, items=items, size=len(items)))

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction that opens only while this worker still holds the chunk."""
        local.flush()
        with transaction.atomic():
            if not lock(self.job.pk) or not self.held().exists():
                raise ClaimLost
            yield

    @contextmanager
    def finishing(self, output: bytes = b"") -> Iterator[None]:
        """Store results in the transaction that marks the chunk done, so exactly once."""
        with self.holding():
            yield
            seconds = time.monotonic() - self._began
            self.held().update(status=Chunk.Status.DONE, claim="", output=output, seconds=seconds)
            self.added = Chunk.objects.bulk_create(self.added, batch_size=100)
            if not self.job.chunks.exclude(status=Chunk.Status.DONE).exists():
                self.added = begin_stage(self.job, self.chunk.stage + 1)
        self.finished = True


def lock(job_id: int) -> bool:
    """Take turns on a job's rows until the transaction ends. False if the job is gone."""
    return bool(Job.objects.select_for_update().filter(pk=job_id).values_list("pk"))


def begin_stage(job: Job, index: int) -> list[Chunk]:
    """Add a stage's first chunk or, past the last stage, mark the job done."""
    stages = job.stages()
    if index == 0:
        log.info("Job %s (%s) is launched", job.pk, job)
    if index < len(stages):
        return [job.chunks.create(stage=index, planning=stages[index].plan is not None)]
    Job.objects.filter(pk=job.pk).update(
        status=Job.Status.DONE, finished=timezone.now(), stage_times=stage_times(job)
    )
    job.chunks.all().delete()
    log.info("Job %s (%s) is done", job.pk, job)
    return []


def workable_jobs() -> QuerySet[Job]:
    """The active jobs, but for those that are waiting for their turn."""
    active = Job.objects.filter(status__in=Job.ACTIVE)
    alone = active.filter(alone=True).order_by("pk").values_list("pk", flat=True).first()
    if alone is None:
        return active
    earlier = active.filter(pk__lt=alone)
    return earlier if earlier.exists() else active.filter(pk=alone)


@transaction.atomic
def claim(chunk_id: int, ticket: str) -> Share | None:
    chunks = Chunk.objects.filter(pk=chunk_id, status=Chunk.Status.WAITING)
    job = workable_jobs().select_for_update().filter(pk__in=chunks.values("job"))
    job_id = job.values_list("pk", flat=True).first()
    if not job_id or not chunks.update(status=Chunk.Status.RUNNING, claim=ticket, heartbeat=Now()):
        return None
    Job.objects.filter(pk=job_id).update(status=Job.Status.RUNNING)
    share = Share(Chunk.objects.select_related("job").get(pk=chunk_id))
    share.held().update(due=share.due())
    return share


def perform(chunk_id: int, ticket: str) -> list[Chunk]:
    """Do a chunk, unless another worker has, and return the chunks that follow from it."""
    share = claim(chunk_id, ticket)
    if share is None:
        return []
    try:
        if not share.job.alone:  # a deletion is the way out of a full disk
            disk.hold_reserve()
        with local.flushing_together():
            do(share)
    except ClaimLost:
        return []
    except Exception as error:
        return fail(share, error)
    return share.added


def do(share: Share) -> None:
    stage, output = share.stage, None
    if share.chunk.planning and stage.plan:
        for items in stage.plan(share.job):
            share.add(items)
    else:
        output = stage.work(share)
    if not share.finished:
        with share.finishing(output or b""):
            pass


def fail(share: Share, error: Exception) -> list[Chunk]:
    """Stop the job, unless the error is of a kind that passes, like a deadlock or a restart."""
    if full := disk.is_full(error):
        disk.spend_reserve()
    if not connection.in_atomic_block:
        connection.close()  # it may be what broke
    if not share.held().exists():
        return []
    expected = full or isinstance(error, UserError)
    log.error("Job %s (%s): %s", share.job.pk, share.job, error, exc_info=not expected)
    if not full and isinstance(error, OperationalError | ConnectionError) and try_again(share):
        return [share.chunk]
    halt(share.job.pk, Job.Status.FAILED, explain(error))
    return []


def try_again(share: Share) -> bool:
    """Count a failed attempt and put the chunk back, unless it has had its last."""
    if share.chunk.crashes + 1 >= MOST_ATTEMPTS:
        return False
    share.held().update(crashes=share.chunk.crashes + 1)
    release(share.held())
    return True


def explain(error: Exception) -> str:
    if disk.is_full(error):
        return disk.FULL
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory; free some or use fewer workers, then retry."
    if isinstance(error, FileNotFoundError) and "originals/" in str(error.filename):
        return (
            "A photo's file is missing from storage; give every worker the site's ICONIC_S3_URL "
            "or restore a backup, then retry."
        )
    return (
        f"{type(error).__name__}: {redact(str(error))}. Retry; if it fails again, "
        f"the details are in {settings.LOG_FILE}."
    )


def release(chunks: QuerySet[Chunk]) -> int:
    """Take running chunks from their workers, for others to do."""
    running = chunks.filter(status=Chunk.Status.RUNNING)
    return running.update(status=Chunk.Status.WAITING, claim="", progress=0)


@transaction.atomic
def halt(job_id: int, status: Job.Status, error: str = "") -> None:
    """Stop an active job, keeping its finished chunks for a retry."""
    job = Job.objects.filter(pk=job_id, status__in=Job.ACTIVE)
    if job.update(status=status, error=error, finished=timezone.now()):
        release(Chunk.objects.filter(job=job_id))
