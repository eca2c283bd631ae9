"""Files that the processes of one data folder lock."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings

from pipeline.errors import UserError


def lock_file(name: str) -> IO[str]:
    folder = settings.DATA_DIR / "locks"
    folder.mkdir(mode=0o700, exist_ok=True)
    return (folder / f"{name}.lock").open("a+")


@contextmanager
def data_folder_lock(mode: int, refusal: str, name: str = "running.lock") -> Iterator[None]:
    """Commands with workers share the data folder; a restore has it to itself."""
    with (settings.DATA_DIR / name).open("a") as file:
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(refusal) from None
        yield
