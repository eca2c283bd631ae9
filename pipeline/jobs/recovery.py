"""What becomes of a chunk whose worker died or hung."""

import logging
import math
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Now

from pipeline.jobs import execution, stages
from pipeline.models import Chunk, Job
from pipeline.storage.bulk import batched

log = logging.getLogger(__name__)

SILENCE = timedelta(seconds=15)
PARTS = 8
# This many crashes in a stage without one success are the machine's fault, not the photos'.
HOPELESS = 20


def beat(ticket: str) -> None:
    Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket).update(heartbeat=Now())


def has_hung(ticket: str) -> bool:
    return Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket, due__lt=Now()).exists()


def release_silent_chunks() -> None:
    silent = Chunk.objects.filter(status=Chunk.Status.RUNNING, heartbeat__lt=Now() - SILENCE)
    # Looking first spares an idle site a write every few seconds.
    if silent.exists() and (count := execution.release(silent)):
        log.warning("%s chunks lost their worker and will be done again", count)


@transaction.atomic
def record_crash(ticket: str) -> list[Chunk]:
    """Narrow a crash down to one item by splitting its chunk; return the chunks to do next."""
    held = Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket)
    chunk = held.first()
    if chunk is None or not stages.lock(chunk.job_id) or not held.exists():
        return []
    claim = stages.Claim(chunk.job.specific(), chunk)
    stage = claim.stage
    set_aside = stage.set_aside if chunk.items else None
    log.warning("Job %s (%s): a worker crashed in “%s”", claim.job.pk, claim.job, stage.name)

    if set_aside and is_hopeless(chunk):
        set_aside = None
    elif set_aside and len(chunk.items) > 1:
        with claim.finishing():
            held.update(size=0, crashes=chunk.crashes + 1)
            for items in batched(chunk.items, math.ceil(len(chunk.items) / PARTS)):
                claim.add(items)
        return claim.added
    elif execution.try_again(claim):
        return [chunk]
    if set_aside:
        log.warning("Job %s (%s): item %s is set aside", claim.job.pk, claim.job, chunk.items[0])
        with claim.finishing():
            set_aside(claim.job, chunk.items[0])
        return claim.added
    reason = f"The stage “{stage.name}” keeps crashing its worker; free some memory, then retry."
    execution.halt(chunk.job_id, Job.Status.FAILED, reason)
    return []


def is_hopeless(chunk: Chunk) -> bool:
    stage = Chunk.objects.filter(job=chunk.job_id, stage=chunk.stage, planning=False)
    successes = stage.filter(status=Chunk.Status.DONE, size__gt=0, crashes=0)
    return stage.aggregate(all=Sum("crashes"))["all"] >= HOPELESS and not successes.exists()
