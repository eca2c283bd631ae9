"""Doing a chunk, and what becomes of its job when that fails."""

import logging
from collections.abc import Iterable
from contextlib import nullcontext

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.errors import NO_MEMORY, UserError, is_out_of_memory
from pipeline.jobs.stages import Claim, ClaimLost, J, Postponed, lock, type_of
from pipeline.models import Chunk, Job
from pipeline.storage import disk, local
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.storage.keeping import keeping_files
from pipeline.storage.logs import redact
from pipeline.storage.unsynced import unsynced

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3


def workable_jobs() -> QuerySet[Job]:
    """The active jobs, but for those that are waiting for their turn.

    One that works alone begins when the earlier ones have ended or are postponed, and then
    keeps its turn to the end.
    """
    active = Job.objects.filter(status__in=Job.ACTIVE)
    alone = active.filter(alone=True).order_by("pk").values_list("pk", flat=True)
    if (first := alone.first()) is None:
        return active
    if begun := alone.filter(status=Job.Status.RUNNING).first():
        return active.filter(pk=begun)
    earlier = active.filter(pk__lt=first)
    # If it was retried, later jobs may be at work too.
    at_work = Chunk.objects.filter(Q(_is_ready(), job__in=earlier) | Q(status=Chunk.Status.RUNNING))
    return earlier if at_work.exists() else active.filter(pk=first)


def ready_chunks() -> QuerySet[Chunk]:
    """Those that a worker could claim now, oldest first."""
    return Chunk.objects.filter(_is_ready(), job__in=workable_jobs()).order_by("pk")


def _is_ready() -> Q:
    not_postponed = Q(not_before=None) | Q(not_before__lte=timezone.now())
    return Q(not_postponed, status=Chunk.Status.WAITING)


@unsynced()  # a power cut ends the claim anyway
@transaction.atomic
def claim_chunk(chunk_id: int, ticket: str) -> Claim[Job] | None:
    # Or a job that works alone could begin just as another's postponement ends.
    alone = Job.objects.select_for_update().filter(status__in=Job.ACTIVE, alone=True)
    takes_turns = bool(alone.order_by("pk").values_list("pk"))
    ready = Chunk.objects.filter(_is_ready(), pk=chunk_id)
    if not (chunk := ready.select_related("job").first()):
        return None
    jobs = workable_jobs() if takes_turns else Job.objects.filter(status__in=Job.ACTIVE)
    if not jobs.filter(pk=chunk.job_id).update(status=Job.Status.RUNNING):
        return None
    chunk.status, chunk.claim = Chunk.Status.RUNNING, ticket
    claim = Claim(chunk.job.specific(), chunk)
    is_won = ready.update(status=chunk.status, claim=ticket, heartbeat=Now(), due=claim.due())
    return claim if is_won else None


def perform(chunk_id: int, ticket: str) -> list[Chunk]:
    """Do a chunk, unless another worker has, and return the chunks that follow from it."""
    claim = claim_chunk(chunk_id, ticket)
    if claim is None:
        return []
    try:
        makes_room = type_of(claim.job).makes_room
        if not (claim.job.alone or makes_room):  # a deletion is the way out of a full disk
            disk.hold_reserve()
        with nullcontext() if makes_room else keeping_files(), local.flushing_together():
            do(claim)
    except ClaimLost:
        return []
    except Postponed as wait:
        postpone(claim, wait)
        return []
    except Exception as error:
        return fail(claim, error)
    return claim.added


def do(claim: Claim[Job]) -> None:
    stage, output = claim.stage, None
    if claim.chunk.planning and stage.plan:
        plan = list(stage.plan(claim.job))
        if len(plan) == 1:
            claim.take(plan[0])
        else:
            for items in plan:
                claim.add(items)
    if not claim.chunk.planning:
        output = stage.work(claim)
    if not claim.finished:
        with claim.finishing(output or b""):
            pass


@transaction.atomic
def postpone(claim: Claim[J], wait: Postponed) -> None:
    """Put the chunk back. `queue.recover` gives it a ticket when its time has come."""
    lock(claim.job.pk)
    until = {"not_before": wait.until, "asked_by": wait.asked_by}
    if claim.held().update(status=Chunk.Status.WAITING, claim="", **until) and wait.whole_stage:
        claim.job.chunks.filter(status=Chunk.Status.WAITING).update(**until)


def fail(claim: Claim[Job], error: Exception) -> list[Chunk]:
    """Stop the job, unless the error is of a kind that passes, like a deadlock or a restart."""
    if full := disk.is_full(error):
        disk.spend_reserve()
    if not connection.in_atomic_block:
        connection.close()  # it may be what broke
    if not claim.held().exists():
        return []
    expected = full or isinstance(error, UserError) or is_out_of_memory(error)
    log.error("Job %s (%s): %s", claim.job.pk, claim.job, error, exc_info=not expected)
    if not full and isinstance(error, OperationalError | ConnectionError) and try_again(claim):
        return [claim.chunk]
    halt(claim.job.pk, Job.Status.FAILED, explain(error))
    return []


def try_again(claim: Claim[Job]) -> bool:
    """Count a failed attempt and put the chunk back, unless it has had its last."""
    if claim.chunk.crashes + 1 >= MOST_ATTEMPTS:
        return False
    claim.held().update(crashes=claim.chunk.crashes + 1)
    release(claim.held())
    return True


def explain(error: Exception) -> str:
    if disk.is_full(error):
        return disk.FULL
    if isinstance(error, UserError):
        return str(error)
    if is_out_of_memory(error):
        return NO_MEMORY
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


def halt(job_id: int, status: Job.Status, error: str = "") -> None:
    """Stop an active job, keeping its finished chunks for a retry."""
    halt_all([job_id], status, error)


@transaction.atomic
def halt_all(job_ids: Iterable[int], status: Job.Status, error: str = "") -> None:
    for some in batched(job_ids, IDS_A_QUERY):
        jobs = Job.objects.filter(pk__in=some, status__in=Job.ACTIVE)
        if jobs.update(status=status, error=error, finished=timezone.now()):
            release(Chunk.objects.filter(job__in=some))
