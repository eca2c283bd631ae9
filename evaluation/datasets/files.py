"""The names and bytes of a dataset's photos."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image

from evaluation.datasets.samples import ItemFile
from pipeline.errors import UserError
from pipeline.storage import archives
from pipeline.storage.photos import read_original
from pipeline.vision.decode import BadPhoto, decode, within_memory
from pipeline.vision.decoding.jpeg import with_end_marker

LOSSY = ("JPEG", "HEIF", "WEBP", "AVIF")
LONGEST_JPEG_SIDE = 65_500
UNSAFE = re.compile(r"""[\x00-\x1f\x7f<>:"'/\\|?*.\[\]%#=+@]+""")
# Hugging Face takes a folder with one of these words, in lower case, for a split of its own.
SPLITS = re.compile(
    r"(?<![^-_ 0-9])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-_ 0-9])"
)


def folder_names(categories: Iterable[str]) -> dict[str, str]:
    """Beyond being safe and distinct, none means anything to a loader of datasets."""

    def tidy(category: str) -> str:
        name = UNSAFE.sub("_", unicodedata.normalize("NFC", category))[: archives.LONGEST_NAME]
        return SPLITS.sub(lambda word: word[0].title(), name.strip(" _-"))

    return archives.folder_names(categories, tidy)


def is_jpeg(photo: ItemFile) -> bool:
    return photo.format in LOSSY and max(photo.width, photo.height) <= LONGEST_JPEG_SIDE


def file_name(photo: ItemFile) -> str:
    return f"{photo.sha256[:16]}.{'jpg' if is_jpeg(photo) else 'png'}"


def upright_file(photo: ItemFile) -> bytes:
    """The whole photo, upright and without metadata, so that every reader sees what raters saw."""
    with naming_faults(photo.source), within_memory():
        return _upright(photo, read_original(photo.sha256))


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except (BadPhoto, FileNotFoundError) as fault:
        why = fault if isinstance(fault, BadPhoto) else "Its file is missing; restore a backup."
        raise UserError(f"“{name}” cannot be put in the dataset. {why}") from fault


def _upright(photo: ItemFile, data: bytes) -> bytes:
    if photo.format == "JPEG" and is_plain(data):
        return with_end_marker(data)
    options = {"quality": 95, "subsampling": 0} if is_jpeg(photo) else {"compress_level": 1}
    decode(data, stored=True).save(
        file := BytesIO(), "JPEG" if is_jpeg(photo) else "PNG", **options
    )
    return file.getvalue()


def is_plain(jpeg: bytes) -> bool:
    """Whether it is in colour, with no rotation, profile or tags, and so can go as it is."""
    file = Image.open(BytesIO(jpeg))
    return file.mode == "RGB" and all(name == "APP0" for name, _ in getattr(file, "applist", ()))
