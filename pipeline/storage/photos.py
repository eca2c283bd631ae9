"""Photos' files, stored once by content hash, and the names of their copies."""

from contextlib import suppress

from django.core.cache.backends.locmem import LocMemCache
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

SMALL, SMALL_WEBP, LARGE = "small", "small-webp", "large"
EXACT, DEGRADED = "exact", "degraded"  # copies of every pixel
# A phone shows a tile about 170 points wide, and a desktop about 220.
SIDES = {SMALL: 320, SMALL_WEBP: 340, LARGE: 1200}
SUFFIXES = {SMALL: "jpg", SMALL_WEBP: "webp", LARGE: "jpg", EXACT: "png", DEGRADED: "png"}
# Raise it when some photo comes to look different, so that no earlier copy of it is shown.
EDITION = 3

# Those that are dear to get again: a bucket's, and any that a full disk could not take.
tiles_in_memory = LocMemCache("tiles", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 3000}})


def original_name(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def copy_names(sha256: str, size: str) -> list[str]:
    """A display copy's name in each edition, newest first."""
    stem, suffix = f"copies/{sha256[:2]}/{sha256}-{size}", SUFFIXES[size]
    return [
        *(f"{stem}-{edition}.{suffix}" for edition in range(EDITION, 1, -1)),
        f"{stem}.{suffix}",
    ]


def read_file(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def save_original(sha256: str, data: bytes) -> None:
    default_storage.save(original_name(sha256), ContentFile(data))


def read_original(sha256: str) -> bytes:
    return read_file(original_name(sha256))


def has_original(sha256: str) -> bool:
    return default_storage.exists(original_name(sha256))


def delete_files(sha256: str) -> None:
    """Remove an image's original and its display copies."""
    copies = [name for size in SUFFIXES for name in copy_names(sha256, size)]
    for name in (original_name(sha256), *copies):
        default_storage.delete(name)
        tiles_in_memory.delete(name)


def storage_answers() -> bool:
    """True, or the OSError of a storage that cannot be reached."""
    with suppress(FileNotFoundError):
        read_file("absent")
    return True


def warm_up_storage() -> None:
    """Make S3's client, which is slow, before a worker forks; it connects only when used."""
    getattr(default_storage, "bucket", None)


def is_on_disk() -> bool:
    return isinstance(default_storage, FileSystemStorage)
