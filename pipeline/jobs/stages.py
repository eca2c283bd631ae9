"""How a job moves through its stages. The database is the whole record of that.

An active job always has an unfinished chunk, because the transaction that finishes a stage's
last chunk also adds the next stage's first. So whatever is killed, work can go on from the rows.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.models import Chunk, Job
from pipeline.storage import local
from pipeline.storage.unsynced import unsynced

log = logging.getLogger(__name__)

# A chunk of photos that shows no progress for this long, plus a second for each, has hung.
PATIENCE = timedelta(minutes=2)


REPORT_SECONDS = 0.25

J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Stage(Generic[J]):
    """One step of a job.

    `plan(job)` divides it into chunks, each a list of JSON items; without a plan it is one chunk.
    `work(claim)` does a chunk, perhaps more than once, and may return bytes for `outputs`.
    Rather than sleep, it raises `Postponed`.
    `set_aside(job, item)` gives up on an item that keeps crashing or hanging its worker. To find
    that item its chunk is split, so such a stage stores its results rather than returning them.
    """

    name: str
    work: Callable[["Claim[J]"], bytes | None]
    plan: Callable[[J], Iterable[list[Any]]] | None = None
    set_aside: Callable[[J, Any], None] | None = None
    in_percent: bool = False  # its reports are estimates, so people see no counts


@dataclass(frozen=True)
class JobType(Generic[J]):
    stages: Callable[[J], Sequence[Stage[J]]]
    warm_up: Callable[[J], object]
    is_online: Callable[[J], bool]
    makes_room: bool


JOB_TYPES: dict[type[Job], JobType[Any]] = {}


def register(
    model: type[J],
    stages: Callable[[J], Sequence[Stage[J]]],
    warm_up: Callable[[J], object] = lambda job: None,
    is_online: Callable[[J], bool] = lambda job: False,
    makes_room: bool = False,
) -> None:
    """Say how a model's jobs are done. Its app's `import_job_types` imports the caller.

    `warm_up` loads heavy libraries once in a worker, before it forks for each chunk.
    `is_online` says whether its next chunks may use the network, which on macOS a fork cannot.
    `makes_room` is for deletions, which work on a full disk and keep no file from being freed.
    """
    JOB_TYPES[model] = JobType(stages, warm_up, is_online, makes_room)


def type_of(job: J) -> JobType[J]:
    if type(job) not in JOB_TYPES:
        # Only now, so that a worker that reads photos does not wait for the code of studies.
        app: Any = job._meta.app_config
        app.import_job_types()
    return JOB_TYPES[type(job)]


def stages_of(job: J) -> Sequence[Stage[J]]:
    return type_of(job).stages(job)


def outputs(job: J, stage: Stage[J]) -> Iterator[bytes]:
    """What an earlier stage's chunks returned, in the order they were planned."""
    chunks = job.chunks.filter(stage=stages_of(job).index(stage), planning=False).order_by("id")
    for pk in list(chunks.values_list("pk", flat=True)):
        yield bytes(Chunk.objects.values_list("output", flat=True).get(pk=pk))


class ClaimLost(Exception):
    """The job was cancelled or deleted, or its chunk was given to another worker."""


class Postponed(Exception):
    """Raised by a stage's work to free its worker. The chunk is done again at that time.

    With `whole_stage`, the chunks that have not begun wait too, without each being tried.
    """

    def __init__(self, asked_by: str, until: datetime, whole_stage: bool = False) -> None:
        super().__init__(asked_by, until)
        self.asked_by, self.until, self.whole_stage = asked_by, until, whole_stage


class Claim(Generic[J]):
    """A chunk in the hands of the worker that claimed it."""

    def __init__(self, job: J, chunk: Chunk) -> None:
        self.job = job
        self.items: list[Any] = chunk.items
        self.chunk = chunk
        self.added: list[Chunk] = []
        self.finished = False
        self._began = self._next_report = time.monotonic()

    @property
    def stage(self) -> Stage[J]:
        return stages_of(self.job)[self.chunk.stage]

    def due(self) -> Any:
        watched = self.items and self.stage.set_aside
        return Now() + (PATIENCE + timedelta(seconds=len(self.items))) if watched else None

    def held(self) -> QuerySet[Chunk]:
        return Chunk.objects.filter(pk=self.chunk.pk, claim=self.chunk.claim)

    def report(self, done: int, total: int) -> None:
        """Show how far a long chunk has got. Call it often; it keeps its own pace."""
        if done == total or time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + REPORT_SECONDS
            if not self.held().update(progress=done, size=total, due=self.due()):
                raise ClaimLost

    def add(self, items: list[Any]) -> None:
        """Add a chunk to this stage when this one finishes, for work found on the way."""
        self.added.append(Chunk(job=self.job, stage=self.chunk.stage, items=items, size=len(items)))

    @unsynced()
    def take(self, items: list[Any]) -> None:
        """Turn a planning chunk into the only chunk of its plan, which spares claiming another."""
        self.items = self.chunk.items = items
        self.chunk.planning, self.chunk.size, self.chunk.crashes = False, len(items), 0
        changes = {"planning": False, "items": items, "size": len(items), "crashes": 0}
        if not self.held().update(**changes, due=self.due()):
            raise ClaimLost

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

    def finish(self, **results: Any) -> None:
        """Finish the chunk, and set these fields of its job, in the caller's transaction if any."""
        with self.finishing():
            type(self.job)._default_manager.filter(pk=self.job.pk).update(**results)


def lock(job_id: int) -> bool:
    """Take turns on a job's rows until the transaction ends. False if the job is gone."""
    return bool(Job.objects.select_for_update().filter(pk=job_id).values_list("pk"))


def begin_stage(job: Job, index: int) -> list[Chunk]:
    """Add a stage's first chunk or, past the last stage, mark the job done."""
    stages = stages_of(job)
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


def stage_times(job: Job) -> list[dict[str, Any]]:
    sums = job.chunks.values_list("stage").annotate(Sum("size"), Sum("seconds")).order_by("stage")
    stages = stages_of(job)
    return [
        {"name": stages[index].name, "items": int(items), "seconds": round(seconds, 3)}
        for index, items, seconds in sums
    ]
