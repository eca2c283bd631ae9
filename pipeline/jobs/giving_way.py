"""Work that nobody waits for steps aside for other jobs, and for raters."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from pipeline.jobs import execution, queue
from pipeline.jobs.stages import Claim, Postponed
from pipeline.models import Job

PAUSE = timedelta(seconds=3)  # long enough for `queue.recover` to see that it is another's turn


def later() -> Postponed:
    """It names nobody, so pages and commands show no pause."""
    return Postponed("", timezone.now() + PAUSE, whole_stage=True)


def give_way(job: Job) -> None:
    """Postpone it if another job wants its worker, or wants to work alone."""
    if job.alone:
        return
    queued = queue.queued_chunk_ids() or ()
    ready = execution.ready_chunks().exclude(job=job).filter(pk__in=list(queued)[:100])
    if ready.exists() or Job.objects.filter(status__in=Job.ACTIVE, alone=True).exists():
        raise later()


@contextmanager
def writing(claim: Claim[Any]) -> Iterator[None]:
    """A transaction, then on SQLite as long a pause, in which raters' answers get their turn."""
    with claim.holding():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(time.monotonic() - began)
