"""What becomes of a chunk whose worker died."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from pipeline import stages
from pipeline.models import Chunk, Job

log = logging.getLogger(__name__)

SILENCE = timedelta(seconds=15)
MOST_CRASHES = 3


def beat(ticket: str) -> None:
    Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket).update(heartbeat=Now())


def release_silent_chunks() -> None:
    silent = Chunk.objects.filter(status=Chunk.Status.RUNNING, heartbeat__lt=Now() - SILENCE)
    # Looking first spares an idle site a write every few seconds.
    if silent.exists() and (count := stages.release(silent)):
        log.warning("%s chunks lost their worker and will be done again", count)


@transaction.atomic
def record_crash(ticket: str) -> list[Chunk]:
    """Narrow a crash down to one item by halving its chunk; return the chunks to do next."""
    held = Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket)
    chunk = held.first()
    if chunk is None or not stages.lock(chunk.job_id) or not held.exists():
        return []
    share = stages.Share(chunk)
    stage = share.job.stages()[chunk.stage]
    set_aside = stage.set_aside if chunk.items else None
    log.warning("A worker crashed in job %s (%s), stage %s", share.job.pk, share.job, stage.name)

    if set_aside and len(chunk.items) > 1:
        middle = len(chunk.items) // 2
        with share.finishing():
            held.update(size=0)
            share.add(chunk.items[:middle])
            share.add(chunk.items[middle:])
        return share.added
    if chunk.crashes + 1 < MOST_CRASHES:
        held.update(crashes=chunk.crashes + 1)
        stages.release(held)
        return [chunk]
    if set_aside:
        with share.finishing():
            set_aside(share.job, chunk.items[0])
        return share.added
    reason = f"The stage “{stage.name}” keeps crashing its worker; free some memory, then retry."
    stages.halt(chunk.job_id, Job.Status.FAILED, reason)
    return []
