"""A job's working files, kept in storage so that any worker can read them."""

import json
import secrets
import time
from contextlib import suppress
from typing import IO, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from pipeline.errors import UserError
from pipeline.models import FileJob
from pipeline.storage.photos import read_file

FOLDER = "imports"
TOKEN = r"[0-9]{10}-[0-9a-f]{16}"
ABANDONED_SECONDS = 24 * 3600


def new_token() -> str:
    return f"{int(time.time())}-{secrets.token_hex(8)}"


def path(token: str, name: str) -> str:
    return f"{FOLDER}/{token}/{name}"


def save(token: str, name: str, data: bytes) -> None:
    default_storage.save(path(token, name), ContentFile(data))


def save_file(token: str, name: str, file: IO[bytes]) -> None:
    """Keep a file of any size, without holding it in memory."""
    default_storage.save(path(token, name), File(file))


def open_file(token: str, name: str) -> IO[bytes]:
    try:
        return default_storage.open(path(token, name))
    except FileNotFoundError:
        raise UserError("Its file is no longer kept; start again.") from None


def save_json(token: str, name: str, value: Any) -> None:
    save(token, name, json.dumps(value).encode())


def read_json(token: str, name: str) -> Any:
    return json.loads(read_file(path(token, name)))


def names(token: str) -> list[str]:
    with suppress(FileNotFoundError):
        return default_storage.listdir(path(token, ""))[1]
    return []


def clear(token: str, prefix: str = "") -> None:
    for name in names(token):
        if name.startswith(prefix):
            default_storage.delete(path(token, name))
    if not prefix:
        default_storage.delete(path(token, ""))


def clear_abandoned() -> None:
    """Free the day-old files that no job needs, such as those of uploads that never ended."""
    needed = {
        token
        for model in FileJob.__subclasses__()
        for token in model.objects.filter(status__in=model.KEEPS_FILES).values_list(
            "token", flat=True
        )
    }
    with suppress(FileNotFoundError):
        for token in set(default_storage.listdir(FOLDER)[0]) - needed:
            if token[:10] < str(int(time.time()) - ABANDONED_SECONDS):
                clear(token)
