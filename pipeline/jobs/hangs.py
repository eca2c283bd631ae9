"""Timing one item by a clock that runs no faster than the machine does.

An item is charged the time for which it lies idle, and its processor time as a quick machine
would have used it. Waiting for a core, for the disk or for a suspended machine costs it nothing.
"""

import time
from typing import TYPE_CHECKING, NamedTuple

from pipeline.jobs.whereabouts import Note

if TYPE_CHECKING:
    from psutil import Process

LONGEST_STEP = 5  # seconds. After a longer gap between looks, nobody knows what went on.
TRIAL_SUMS, TRIAL_SECONDS = 500_000, 0.008  # a quick machine takes no longer over them
IDLE_SHARE = 0.001  # of a core


class Activity(NamedTuple):
    used: float  # seconds of a processor, without the system's, which swapping inflates
    is_held_up: bool  # it would go on if the machine let it


class ItemClock:
    """Look at a worker's note every few seconds, and it says how long the item has taken."""

    def __init__(self) -> None:
        self.note: Note | None = None
        self.seconds = self._looked = self._used = 0.0

    def look(self, note: Note, now: float) -> float:
        used, is_held_up = activity(note.pid)
        step, worked = min(now - self._looked, LONGEST_STEP), max(0, used - self._used)
        if note != self.note:
            self.note, self.seconds = note, 0.0
        elif worked > IDLE_SHARE * step:
            self.seconds += min(step, worked) / slowness()
        elif not is_held_up:
            self.seconds += step
        self._used, self._looked = used, now
        return self.seconds


def slowness() -> float:
    began = time.process_time()
    sum(range(TRIAL_SUMS))
    return max(1, (time.process_time() - began) / TRIAL_SECONDS)


def activity(pid: int) -> Activity:
    """Of a process and its children."""
    import psutil

    try:
        process = psutil.Process(pid)
        family = [process, *process.children(recursive=True)]
        used = sum(each.cpu_times().user for each in family)
        return Activity(used, any(map(_is_held_up, family)))
    except psutil.Error:  # one has just ended
        return Activity(0, True)


def _is_held_up(process: "Process") -> bool:
    import psutil

    if not psutil.LINUX:  # macOS calls a sleeping process running
        return bool(process.status() == psutil.STATUS_STOPPED)
    threads = (psutil.Process(thread.id) for thread in process.threads())
    return any(thread.status() != psutil.STATUS_SLEEPING for thread in threads)
