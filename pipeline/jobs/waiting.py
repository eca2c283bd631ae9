"""Waiting in a terminal for jobs to end, with a progress bar."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter

from django.conf import settings
from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.progress import current_stage, progress
from pipeline.jobs.supervisor import Supervisor, supervising
from pipeline.models import Job
from pipeline.reporting import Report
from pipeline.storage import disk
from pipeline.storage.bulk import IDS_A_QUERY, batched

BAR = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
WATCHED = 200  # jobs at a time


def finish(launched: Sequence[Job], workers: int | None = None) -> None:
    """Start workers and see launched jobs to their end. Ctrl-C cancels them."""
    try:
        with supervising(workers, launched) as supervisor:
            wait(launched, supervisor)
    except KeyboardInterrupt:
        queue.cancel_all(job.pk for job in launched)
        raise


def wait(launched: Sequence[Job], supervisor: Supervisor) -> None:
    """Return with the jobs refreshed, or raise UserError if any did not succeed."""
    by_id = {job.pk: job for job in launched}
    unended = sorted(by_id)
    # A log gets a line now and then, a terminal a moving bar.
    terminal = sys.stderr.isatty()
    pace = 0.3 if terminal else 5
    with tqdm(total=len(launched), bar_format=BAR, leave=False, disable=not terminal) as bar:
        drawn, announced = time.monotonic(), ""
        while left := first_active(unended):
            supervisor.tend(by_id)
            if supervisor.failures > 5 * len(supervisor.children):
                raise UserError(f"The workers keep stopping; {settings.LOG_FILE} says why.")
            if supervisor.stuck > 3:
                raise UserError(disk.FULL)
            if time.monotonic() - drawn > pace:
                drawn = time.monotonic()
                job = by_id[left[0][0]]
                job.status = left[0][1]
                pause = pause_notice(job)
                if pause and pause != announced:  # on a line of its own, which a bar would cut
                    bar.write(announced := pause, file=sys.stderr)
                if terminal or not pause:
                    draw(bar, job, ended=len(launched) - len(unended))
            time.sleep(0.1)

    refresh(launched)
    if failed := [job for job in launched if job.status != Job.Status.DONE]:
        others = f" ({len(failed) - 1} more did not finish either.)" if failed[1:] else ""
        raise UserError(f"{failed[0]}: {failed[0].error or 'it was cancelled.'}{others}")


def first_active(unended: list[int]) -> list[tuple[int, str]]:
    """Drop the first ids whose jobs have ended. Gives the next with their status, running first."""
    while watched := unended[:WATCHED]:
        statuses = dict(Job.objects.filter(pk__in=watched).values_list("pk", "status"))
        active = [pk for pk in watched if statuses.get(pk) in Job.ACTIVE]
        unended[:WATCHED] = active
        if active:
            return sorted(((pk, statuses[pk]) for pk in active), key=itemgetter(1))
    return []


def refresh(jobs: Sequence[Job]) -> None:
    """`refresh_from_db`, without a query for each."""
    is_any_gone = False
    for model, alike in groupby(jobs, lambda job: type(job)):
        for some in batched(alike, IDS_A_QUERY):
            stored = model._default_manager.in_bulk([job.pk for job in some])
            for job in some:
                is_any_gone |= job.pk not in stored
                for field in job._meta.concrete_fields:
                    setattr(job, field.attname, getattr(stored.get(job.pk, job), field.attname))
    if is_any_gone:
        raise UserError("A job was deleted before it ended.")


def pause_notice(job: Job) -> str:
    if not (chunk := job.postponed_chunk):
        return ""
    until = f"{chunk.not_before:%H:%M:%S} UTC"
    return f"{job}: {chunk.asked_by} asked for a pause until {until}. It goes on by itself then."


def draw(bar: tqdm, job: Job, ended: int) -> None:
    stages = progress(job)
    stage = current_stage(stages)
    doing = f"{job}: {stage.name} {stage.amount}".rstrip()
    if bar.disable:
        print(doing, file=sys.stderr)
        return
    bar.n = max(bar.n, ended + sum(stage.share for stage in stages) / len(stages))
    bar.set_description_str(f"(paused) {doing}" if job.postponed_chunk else doing)


@contextmanager
def progress_bar(title: str) -> Iterator[Report]:
    """For a command that does a long operation itself. A terminal sees the bar after a second."""
    with tqdm(desc=title, total=1, bar_format=BAR, leave=False, delay=1, disable=None) as bar:
        yield lambda done, total: bar.update(min(done / max(total, 1), 1) - bar.n)
