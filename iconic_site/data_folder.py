"""The folder that holds everything a site stores, and its generated secret."""

import secrets
from pathlib import Path

from filelock import FileLock

from pipeline.errors import UserError


def open_data_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot make the data folder {folder} ({error.strerror}); "
            "name another in ICONIC_DATA_DIR."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
