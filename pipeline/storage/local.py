"""Storage in a folder, safe from killed processes and power cuts."""

import ctypes
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

unflushed: ContextVar[list[Path] | None] = ContextVar("unflushed", default=None)


class AtomicFileStorage(FileSystemStorage):
    """A folder in which a file is whole or absent, and is replaced when saved again, as on S3."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        Path(self.location).mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        later = unflushed.get()
        # A row may already depend on a file that is being replaced.
        at_once = later is None or path.exists()
        partial = path.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
                if at_once:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        if later is not None:
            later.append(path)
        else:
            with descriptor(path.parent) as folder:
                os.fsync(folder)
        return name


@contextmanager
def flushing_together() -> Iterator[None]:
    """Leave saved files for `flush`: waiting for the disk file by file is many times slower."""
    token = unflushed.set([])
    try:
        yield
        flush()
    finally:
        unflushed.reset(token)


def flush() -> None:
    """Put the files saved so far on the disk, so that rows may refer to them."""
    if not (paths := unflushed.get()):
        return
    if sys.platform == "linux":
        with descriptor(paths[0].parents[1]) as folder:
            if ctypes.CDLL(None, use_errno=True).syncfs(folder):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    else:
        os.sync()
    paths.clear()


@contextmanager
def descriptor(path: Path) -> Iterator[int]:
    number = os.open(path, os.O_RDONLY)
    try:
        yield number
    finally:
        os.close(number)
