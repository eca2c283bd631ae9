"""Finding the photos that a table names, on this machine."""

import os
import re
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

# The site's word alone must not fetch other files from this machine.
PHOTO = re.compile(rb"\xff[\xd8\x4f]|\x89PNG|GIF8|BM|RIFF|II[*+]|MM\0|\0\0\0|P[1-6]\s")
NO_PHOTO = b"This file was not sent."


class Finder:
    """Finds the file that a table's cell names, whichever system the table was written on."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._children = folder, cache(_children_by_key)

    def __call__(self, cell: str) -> Path | None:
        given = Path(cell.replace("\\", "/"))
        with suppress(OSError, ValueError, RuntimeError):
            if (path := self._folder / given.expanduser()).is_file():
                return path
            path = self._folder
            for part in given.parts:
                is_there = os.path.lexists(path / part)
                path /= part if is_there else self._children(path).get(_key(part), part)
            return path if path.is_file() else None
        return None


def _children_by_key(folder: Path) -> dict[str, str]:
    return {_key(child.name): child.name for child in sorted(folder.iterdir())}


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def if_photo(path: Path) -> Path | bytes:
    with suppress(OSError), path.open("rb") as file:  # or else sending it will say why
        if (opening := file.read(4)) and not PHOTO.match(opening):
            return NO_PHOTO
    return path
