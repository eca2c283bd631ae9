"""Where a running tunnel leaves its address, for every process on the data folder."""

import fcntl
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from django.conf import settings


def shared_file() -> Path:
    return Path(settings.DATA_DIR, "shared-address")


def share_address(address: str) -> IO[str]:
    """Raters' links carry a tunnel's address until the returned file is closed.

    The address counts only while its file is locked, so it cannot outlive a killed process.
    """
    draft = shared_file().with_suffix(".new")
    file = draft.open("w")
    fcntl.flock(file, fcntl.LOCK_EX)
    file.write(address)
    file.flush()
    draft.replace(shared_file())
    return file


def shared_address() -> str:
    try:
        file = shared_file().open()
    except FileNotFoundError:
        return ""
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return ""


def shared_since() -> datetime | None:
    return datetime.fromtimestamp(shared_file().stat().st_mtime, UTC) if shared_address() else None
