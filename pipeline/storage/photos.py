"""Photos' files, stored once by content hash, and the copies made for showing them."""

from contextlib import suppress
from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from pipeline.vision.decode import decode

SIDES = {"small": 400, "large": 1200}


def original_name(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def copy_name(sha256: str, variant: str) -> str:
    return f"copies/{sha256[:2]}/{sha256}-{variant}.jpg"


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
    for name in (original_name(sha256), *(copy_name(sha256, size) for size in SIDES)):
        default_storage.delete(name)


def storage_answers() -> bool:
    """True, or the OSError of a storage that cannot be reached."""
    with suppress(FileNotFoundError):
        read_file("absent")
    return True


def warm_up_storage() -> None:
    """Make S3's client, which is slow, before a worker forks; it connects only when used."""
    getattr(default_storage, "bucket", None)


def display_copy(sha256: str, size: str) -> bytes:
    """Return an upright JPEG without metadata, made on first use.

    Every copy of one size has the same longer side, so that a photo's own resolution
    gives nothing away to a rater.
    """
    name = copy_name(sha256, size)
    with suppress(FileNotFoundError):
        return read_file(name)

    side = SIDES[size]
    picture = decode(read_original(sha256), at_least=side)
    width, height = (max(1, round(n * side / max(picture.size))) for n in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    picture.info.clear()
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=82)
    with suppress(OSError):  # a full disk must not blank a rater's page
        default_storage.save(name, ContentFile(jpeg.getvalue()))
    return jpeg.getvalue()
