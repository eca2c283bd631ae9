"""The lock between work that relies on photos' rows and files, and the job that frees them.

An import stores a file before any row needs it, and a backup reads the files of rows as they
were. Any number may do so at once.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection

from pipeline.storage.locks import lock_file

ADVISORY_LOCK = int.from_bytes(b"files")


class FilesInUse(Exception):
    pass


def reaches_every_host() -> bool:
    """Behind a pooler a session's lock would outlive us, so only this data folder's is taken."""
    connection.ensure_connection()
    return not getattr(connection, "is_pooled", False)


@contextmanager
def keeping_files() -> Iterator[None]:
    """Nothing is freed inside this. It waits only for the few files that are going just now."""
    with lock_file("files") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        if not _has_advisory_locks():
            yield
        elif connection.in_atomic_block:  # which could not unlock once it had failed
            _call("pg_advisory_xact_lock_shared")
            yield
        else:
            _call("pg_advisory_lock_shared")
            with _ending_with("pg_advisory_unlock_shared"):
                yield


@contextmanager
def freeing_files() -> Iterator[None]:
    """Raises FilesInUse rather than wait, since others would then queue behind it."""
    with lock_file("files") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FilesInUse from None
        if not _has_advisory_locks():
            yield
        elif _call("pg_try_advisory_lock"):
            with _ending_with("pg_advisory_unlock"):
                yield
        else:
            raise FilesInUse


def _has_advisory_locks() -> bool:
    return connection.vendor == "postgresql" and reaches_every_host()


def _call(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [ADVISORY_LOCK])
        return bool(cursor.fetchone()[0])


@contextmanager
def _ending_with(unlock: str) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(DatabaseError):  # a broken connection holds no lock
            _call(unlock)
