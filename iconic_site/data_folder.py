"""The folder that holds everything a site stores, and its generated secret."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from pipeline.errors import UserError

# Whoever can read a lock can hold it, and so halt the site.
LOCKED = ("local-token", "migrate", "raters", "running", "secret-key", "serving", "sharing")
LOCKS = tuple(f"{name}.lock" for name in LOCKED)
# A folder that the user made may hold their own files too, so only these are closed to others.
PRIVATE = (
    *(f"iconic.sqlite3{suffix}" for suffix in ("", "-wal", "-shm", "-journal")),
    *("iconic.log", "iconic.log.1", "secret-key", "local-token"),
    *("files", "safety-copies", "features"),
    *LOCKS,
)


def open_data_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot make the data folder {folder} ({error.strerror}); "
            "name another in ICONIC_DATA_DIR."
        ) from error
    for name in LOCKS:
        create_private(folder / name)
    for name in PRIVATE:
        close_to_others(folder / name)
    return folder


def close_to_others(path: Path) -> None:
    with suppress(OSError):  # it is absent, or on a disk that has no permissions
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077:
            path.chmod(mode & ~0o077)


def create_private(path: Path) -> None:
    """Before its user makes it public. A database's -wal and -shm files follow suit."""
    with suppress(OSError):  # it exists, or else its user will say what is wrong
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
