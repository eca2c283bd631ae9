"""A full disk: recognising one, and keeping some space in hand for when it comes.

The database is usually on the disk that fills. Jobs work only while a reserve file is in place,
and giving it up leaves room to record their failure and to go on saving raters' answers.
"""

import errno
import logging
import shutil
from pathlib import Path

from django.conf import settings
from filelock import FileLock

log = logging.getLogger(__name__)

FULL = "The disk is full; free some space, then retry."
RESERVE_BYTES = 16 << 20
CODES = {
    "errno": (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "sqlite_errorname": ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"),
    "sqlstate": ("53100",),  # PostgreSQL's
}


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came from a lack of space."""
    while error:
        if any(getattr(error, name, None) in codes for name, codes in CODES.items()):
            return True
        error = error.__cause__ or error.__context__
    return False


def reserve_file() -> Path:
    return settings.DATA_DIR / "reserve"


def reserve_size() -> int:
    return min(RESERVE_BYTES, shutil.disk_usage(settings.DATA_DIR).total // 10)


def has_room() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free > reserve_size() // 4


def hold_reserve() -> None:
    """Put the reserve in place, or raise the OSError of a full disk."""
    if reserve_file().exists():
        return
    with FileLock(settings.DATA_DIR / "reserve.lock"):
        if not reserve_file().exists():
            if shutil.disk_usage(settings.DATA_DIR).free < 1.5 * reserve_size():
                raise OSError(errno.ENOSPC, "No space left on device")
            reserve_file().write_bytes(bytes(reserve_size()))


def spend_reserve() -> None:
    if reserve_file().exists():
        reserve_file().unlink(missing_ok=True)
        log.error("The disk is full; jobs fail until there is space in %s", settings.DATA_DIR)
