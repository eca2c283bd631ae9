"""Waiting in a terminal for jobs to end, with a progress bar."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.progress import current_stage, progress
from pipeline.jobs.supervisor import Supervisor, supervising
from pipeline.models import Job
from pipeline.reporting import Report
from pipeline.storage import disk

BAR = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"


def finish(launched: Sequence[Job], workers: int | None = None) -> None:
    """Start workers and see launched jobs to their end. Ctrl-C cancels them."""
    try:
        with supervising(workers) as supervisor:
            wait(launched, supervisor)
    except KeyboardInterrupt:
        for job in launched:
            queue.cancel(job)
        raise


def wait(launched: Sequence[Job], supervisor: Supervisor) -> None:
    """Return with the jobs refreshed, or raise UserError if any did not succeed."""
    by_id = {job.pk: job for job in launched}
    active = Job.objects.filter(pk__in=by_id, status__in=Job.ACTIVE).order_by("status", "pk")
    # A log gets a line now and then, a terminal a moving bar.
    terminal = sys.stderr.isatty()
    pace = 0.3 if terminal else 5
    with tqdm(total=len(launched), bar_format=BAR, leave=False, disable=not terminal) as bar:
        drawn, announced = time.monotonic(), ""
        while left := list(active.values_list("pk", "status")):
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
                    draw(bar, job, ended=len(launched) - len(left))
            time.sleep(0.1)

    for job in launched:
        try:
            job.refresh_from_db()
        except ObjectDoesNotExist:
            raise UserError("The job was deleted before it ended.") from None
    if failed := [job for job in launched if job.status != Job.Status.DONE]:
        others = f" ({len(failed) - 1} more did not finish either.)" if failed[1:] else ""
        raise UserError(f"{failed[0]}: {failed[0].error or 'it was cancelled.'}{others}")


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
