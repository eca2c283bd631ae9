"""How a job moves through its stages. The database is the whole record of that.

An active job always has an unfinished chunk, because the transaction that finishes a stage's
last chunk also adds the next stage's first. So whatever is killed, work can go on from the rows.
"""

import errno
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.models import Chunk, Job
from pipeline.progress import stage_times

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """One step of a job.

    `plan(job)` divides it into chunks, each a list of JSON items; without a plan it is one chunk.
    `work(share)` does a chunk, perhaps more than once, and may return bytes for `Job.outputs`.
    `set_aside(job, item)` gives up on an item that keeps crashing its worker.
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

    def _held(self) -> QuerySet[Chunk]:
        return Chunk.objects.filter(pk=self.chunk.pk, claim=self.chunk.claim)

    def report(self, done: int, total: int) -> None:
        """Show how far a long chunk has got. Each call is a write, so call it sparingly."""
        self._held().update(progress=done, size=total)

    def add(self, items: list[Any]) -> None:
        """Add a chunk to this stage when this one finishes, for work found on the way."""
        self.added.append(Chunk(job=self.job, stage=self.chunk.stage, items=items, size=len(items)))

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction that opens only while this worker still holds the chunk."""
        with transaction.atomic():
            if not lock(self.job.pk) or not self._held().exists():
                raise ClaimLost
            yield

    @contextmanager
    def finishing(self, output: bytes = b"") -> Iterator[None]:
        """Store results in the transaction that marks the chunk done, so exactly once."""
        with self.holding():
            yield
            seconds = time.monotonic() - self._began
            self._held().update(status=Chunk.Status.DONE, claim="", output=output, seconds=seconds)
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
    if index < len(stages):
        return [job.chunks.create(stage=index, planning=stages[index].plan is not None)]
    Job.objects.filter(pk=job.pk).update(
        status=Job.Status.DONE, finished=timezone.now(), stage_times=stage_times(job)
    )
    job.chunks.all().delete()
    log.info("Job %s (%s) is done", job.pk, job)
    return []


def claim(chunk_id: int, ticket: str) -> Share | None:
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(status__in=Job.ACTIVE)
        chunks = Chunk.objects.filter(pk=chunk_id, status=Chunk.Status.WAITING)
        job_id = job.filter(pk__in=chunks.values("job")).values_list("pk", flat=True).first()
        if not job_id or not chunks.update(
            status=Chunk.Status.RUNNING, claim=ticket, heartbeat=Now()
        ):
            return None
        job.filter(pk=job_id).update(status=Job.Status.RUNNING)
        return Share(Chunk.objects.select_related("job").get(pk=chunk_id))


def perform(chunk_id: int, ticket: str) -> list[Chunk]:
    """Do a chunk, unless another worker has, and return the chunks that follow from it."""
    share = claim(chunk_id, ticket)
    if share is None:
        return []
    try:
        stage = share.job.stages()[share.chunk.stage]
        output = None
        if share.chunk.planning and stage.plan:
            for items in stage.plan(share.job):
                share.add(items)
        else:
            output = stage.work(share)
        if not share.finished:
            with share.finishing(output or b""):
                pass
    except ClaimLost:
        return []
    except Exception as error:
        if share._held().exists():
            log.exception("Job %s (%s) failed", share.job.pk, share.job)
            halt(share.job.pk, Job.Status.FAILED, explain(error))
        return []
    return share.added


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(
        error
    ):
        return "The disk is full; free some space, then retry."
    return (
        f"{type(error).__name__}: {error}. Retry; if it fails again, "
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
