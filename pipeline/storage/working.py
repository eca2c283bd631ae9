"""Temporary folders that do not outlive their process for long, however it ends.

Each is locked while in use, and the data folder holds a note of it, by which the next command
finds it wherever it is.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings
from filelock import FileLock

NOTES, IN_USE = "working", "in-use"


@contextmanager
def working_folder(prefix: str, parent: Path | None = None) -> Iterator[Path]:
    notes = settings.DATA_DIR / NOTES
    notes.mkdir(exist_ok=True)
    folder = Path(mkdtemp(prefix=prefix, dir=parent)).absolute()
    with FileLock(folder / IN_USE):
        try:
            (notes / folder.name).write_bytes(bytes(folder))
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            (notes / folder.name).unlink(missing_ok=True)


def clear_working_folders() -> None:
    """Delete those whose process was killed."""
    for note in (settings.DATA_DIR / NOTES).glob("*"):
        with suppress(OSError):  # Timeout is one: the folder is in use
            folder = Path(os.fsdecode(note.read_bytes()))
            if folder.name != note.name:
                continue  # it is being written
            if folder.is_dir():
                with FileLock(folder / IN_USE, blocking=False):
                    shutil.rmtree(folder)
            if folder.parent.is_dir():  # or else its disk is away for now
                note.unlink()
