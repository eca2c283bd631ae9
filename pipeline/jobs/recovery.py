"""What becomes of a chunk whose worker died or hung."""

import logging
import math
import time
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Now

from pipeline.jobs import execution, hangs, stages, whereabouts
from pipeline.models import Chunk, Job
from pipeline.storage.bulk import batched

log = logging.getLogger(__name__)

SILENCE = timedelta(seconds=15)
PARTS = 8
# This many crashes in a stage without one success are the machine's fault, not the photos'.
HOPELESS = 20
# By `ItemClock`. A photo is set aside on its second hang, so within two minutes.
SECONDS_AN_ITEM = 45

clock = hangs.ItemClock()  # a worker has one child at a time


def beat(ticket: str) -> None:
    Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket).update(heartbeat=Now())


def has_hung(ticket: str) -> bool:
    """Ask every few seconds. Only work that notes its whereabouts is watched."""
    if not (note := whereabouts.read(ticket)):
        return False
    seconds = clock.look(note, time.monotonic())
    if note.item is not None:
        return seconds > SECONDS_AN_ITEM
    overdue = Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket, due__lt=Now())
    return seconds > stages.PATIENCE.total_seconds() and overdue.exists()


def release_silent_chunks() -> None:
    whereabouts.discard_abandoned()
    silent = Chunk.objects.filter(status=Chunk.Status.RUNNING, heartbeat__lt=Now() - SILENCE)
    # Looking first spares an idle site a write every few seconds.
    if silent.exists() and (count := execution.release(silent)):
        log.warning("%s chunks lost their worker and will be done again", count)


@transaction.atomic
def record_crash(ticket: str) -> list[Chunk]:
    """Narrow a crash down to one item by splitting its chunk; return the chunks to do next."""
    note = whereabouts.read(ticket)
    whereabouts.discard(ticket)
    held = Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=ticket)
    chunk = held.first()
    if chunk is None or not stages.lock(chunk.job_id) or not held.exists():
        return []
    claim = stages.Claim(chunk.job.specific(), chunk)
    stage = claim.stage
    set_aside = stage.set_aside if chunk.items else None
    hung = note == clock.note and clock.seconds > SECONDS_AN_ITEM
    fate = "hung" if hung else "crashed"
    log.warning("Job %s (%s): a worker %s in “%s”", claim.job.pk, claim.job, fate, stage.name)

    if set_aside and is_hopeless(chunk):
        set_aside = None
    elif set_aside and len(chunk.items) > 1:
        with claim.finishing():
            held.update(size=0, crashes=chunk.crashes + 1)
            split(claim, note.item if note else None, hung)
        return claim.added
    elif hung and chunk.crashes and is_to_blame(chunk, note):
        pass  # hangs take long, so a second one settles it
    elif execution.try_again(claim):
        return [chunk]
    elif hung:
        set_aside = None
    if set_aside:
        log.warning("Job %s (%s): item %s is set aside", claim.job.pk, claim.job, chunk.items[0])
        with claim.finishing():
            set_aside(claim.job, chunk.items[0])
        return claim.added
    fault = "hanging; check the storage" if hung else "crashing its worker; free some memory"
    reason = f"The stage “{stage.name}” keeps {fault}, then retry."
    execution.halt(chunk.job_id, Job.Status.FAILED, reason)
    return []


def split(claim: stages.Claim[Job], suspect: Any, hung: bool) -> None:
    """The item that the worker was at goes last and alone, once others have tried the machine."""
    others = [item for item in claim.items if item != suspect]
    for items in batched(others, math.ceil(len(others) / PARTS)):
        claim.add(items)
    if suspect in claim.items:
        claim.add([suspect])
        claim.added[-1].crashes = int(hung)


def is_to_blame(chunk: Chunk, note: whereabouts.Note | None) -> bool:
    """Whether a hang is the fault of its item. If the others hang too, it is the machine's."""
    if not note or note.item is None:
        return False
    return successes(chunk).exists() or stage_of(chunk).count() == 1


def is_hopeless(chunk: Chunk) -> bool:
    crashes = stage_of(chunk).aggregate(all=Sum("crashes"))["all"]
    return crashes >= HOPELESS and not successes(chunk).exists()


def stage_of(chunk: Chunk) -> QuerySet[Chunk]:
    return Chunk.objects.filter(job=chunk.job_id, stage=chunk.stage, planning=False)


def successes(chunk: Chunk) -> QuerySet[Chunk]:
    return stage_of(chunk).filter(status=Chunk.Status.DONE, size__gt=0, crashes=0)
