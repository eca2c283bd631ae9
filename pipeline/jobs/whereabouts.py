"""A worker's child notes which item it is at, so that its parent knows what it hung or died over.

The note is a small file, since the database would take longer to write it than many photos take.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings

NOTE_BYTES = 100
ABANDONED_SECONDS = 24 * 3600

# `with at(item):` goes around the work that the item alone could make hang or crash.
At = Callable[[Any], AbstractContextManager[None]]


class Note(NamedTuple):
    pid: int
    written: float  # tells one visit to an item from the next
    item: Any  # None between items


def unnoted(item: Any) -> AbstractContextManager[None]:
    return nullcontext()


@contextmanager
def noting(ticket: str) -> Iterator[At]:
    path = _folder() / ticket
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("wb", buffering=0) as file:

        def write(item: Any) -> None:
            note = json.dumps(Note(os.getpid(), time.time(), item)).ljust(NOTE_BYTES)
            os.pwrite(file.fileno(), note.encode(), 0)

        @contextmanager
        def at(item: Any) -> Iterator[None]:
            write(item)
            try:
                yield
            finally:
                write(None)

        write(None)
        try:
            yield at
        finally:
            path.unlink(missing_ok=True)


def read(ticket: str) -> Note | None:
    with suppress(OSError, ValueError):  # there is none, or it is being written
        return Note(*json.loads((_folder() / ticket).read_bytes()))
    return None


def discard(ticket: str) -> None:
    (_folder() / ticket).unlink(missing_ok=True)


def discard_abandoned() -> None:
    """Those of children that were stopped, or that died with their parent."""
    for path in _folder().glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                path.unlink()


def _folder() -> Path:
    return Path(settings.DATA_DIR, "locks", "whereabouts")
