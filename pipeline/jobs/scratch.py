"""An import's working files, kept in storage so that any worker can read them."""

import json
import secrets
import time
from contextlib import suppress
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from pipeline.models import Import, Job
from pipeline.sources.files.places import Shelf
from pipeline.storage.photos import read_file

TOKEN = r"[0-9]{10}-[0-9a-f]{16}"
ABANDONED_SECONDS = 24 * 3600


def new_token() -> str:
    return f"{int(time.time())}-{secrets.token_hex(8)}"


def path(token: str, name: str) -> str:
    return f"imports/{token}/{name}"


def shelf(token: str, name: str = "unpacked") -> Shelf:
    return Shelf(default_storage, path(token, name))


def save(token: str, name: str, data: bytes) -> None:
    default_storage.save(path(token, name), ContentFile(data))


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
    """Free the files of uploads that never ended and of imports that are gone."""
    needed = set(Import.objects.exclude(status=Job.Status.DONE).values_list("token", flat=True))
    with suppress(FileNotFoundError):
        for token in set(default_storage.listdir("imports")[0]) - needed:
            if token[:10] < str(int(time.time()) - ABANDONED_SECONDS):
                clear(token)
