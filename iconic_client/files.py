"""Paths and pictures, on their way to and from a site."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeGuard

from iconic_client.errors import IconicError

if TYPE_CHECKING:
    from PIL.Image import Image

AnyPath = str | os.PathLike[str]

PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def is_picture(value: object) -> TypeGuard["Image"]:
    """Whoever has a Pillow image has imported Pillow, so this need not."""
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def png_of(picture: "Image") -> bytes:
    """Its exact pixels, with its profile and orientation. What PNG cannot hold goes as TIFF."""
    file = BytesIO()
    if picture.mode in PNG_MODES:
        picture.save(file, "PNG", compress_level=1, exif=picture.getexif())
    elif picture.mode in ("CMYK", "F", "I"):
        picture.save(file, "TIFF")
    else:
        picture.convert("RGBA" if "A" in picture.getbands() else "RGB").save(file, "PNG")
    return file.getvalue()


def existing(path: AnyPath) -> Path:
    if not (found := Path(path).expanduser()).exists():
        raise IconicError(f"There is no file or folder “{os.fspath(path)}”; check its path.")
    return found


def is_folder(path: AnyPath) -> bool:
    """One that ends with a slash need not exist yet."""
    return os.fspath(path).endswith(("/", os.sep)) or Path(path).expanduser().is_dir()


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """The file gets its name only if the block ends well."""
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise IconicError(f"Cannot write {path} ({error.strerror}).") from None
    finally:
        if partial.exists():
            partial.unlink()
