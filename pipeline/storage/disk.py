"""A full disk: recognising one, and keeping some space in hand for when it comes.

The database is usually on the disk that fills. Jobs stop a margin short of filling it. If it
fills anyway, giving up a reserve file leaves room to record their failure and save raters' answers.
"""

import errno
import logging
import shutil
from pathlib import Path

from django.conf import settings

log = logging.getLogger(__name__)

FULL = "The disk is full; free some space, then retry."
RESERVE_BYTES, MARGIN_BYTES = 16_000_000, 200_000_000
SYSTEM_CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE_CODES = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
POSTGRESQL_CODE = "53100"


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came from a lack of space."""
    while error:
        if (
            getattr(error, "errno", None) in SYSTEM_CODES
            or getattr(error, "sqlite_errorname", None) in SQLITE_CODES
            or getattr(error, "sqlstate", None) == POSTGRESQL_CODE
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def reserve_file() -> Path:
    return settings.DATA_DIR / "reserve"


def reserve_size() -> int:
    return min(RESERVE_BYTES, shutil.disk_usage(settings.DATA_DIR).total // 10)


def has_room() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free > reserve_size() // 4


def has_room_for_jobs() -> bool:
    usage = shutil.disk_usage(settings.DATA_DIR)
    owed = 0 if reserve_file().exists() else reserve_size()
    return usage.free - owed > min(MARGIN_BYTES, usage.total // 20)


def hold_reserve() -> None:
    """Put the reserve in place, or raise the OSError of a disk that is full or nearly so."""
    if not has_room_for_jobs():
        raise OSError(errno.ENOSPC, "Too little space left on device")
    if not reserve_file().exists():
        reserve_file().write_bytes(bytes(reserve_size()))


def spend_reserve() -> None:
    if reserve_file().exists():
        reserve_file().unlink(missing_ok=True)
        log.error("The disk is full; jobs fail until there is space in %s", settings.DATA_DIR)
