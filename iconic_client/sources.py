"""From whatever a user has, to an upload that the site reads as a command reads a path."""

import csv
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from iconic_client.connection import Connection
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath, existing, is_picture, png_of
from iconic_client.finding import Finder, if_photo
from iconic_client.frames import csv_of, is_frame
from iconic_client.uploads import Pair, Upload, files_under

if TYPE_CHECKING:
    import pandas as pd

FRAME, LIST = "the data frame", "the list"


class Sending:
    def __init__(
        self, connection: Connection, of: Literal["photos", "picks"], encoding: str
    ) -> None:
        self._connection, self._of, self._encoding = connection, of, encoding
        self.upload = Upload(connection, skipping=of == "photos")

    def path(self, given: AnyPath) -> dict[str, Any]:
        """Each of these methods gives the fields of the request that reads what was sent."""
        path = Path(os.path.abspath(existing(given)))  # noqa: PTH100 (links keep their names)
        if path.is_dir():
            self.upload.add(files_under(path))
            return self._fields(path)
        self.upload.add([(name := _text(path.name).lstrip("."), path)])
        if self.upload.unread:
            raise IconicError(self.upload.unread[0])
        return self._with_named_files(path.parent, name)

    def frame(self, frame: "pd.DataFrame", folder: AnyPath) -> dict[str, Any]:
        """A column of Pillow images stands for `file`."""
        for column in frame.select_dtypes(include="object", exclude="string"):
            if any(map(is_picture, frame[column])):
                if column != "file" and "file" in frame.columns:
                    raise IconicError(f"Both “file” and “{column}” give the photos; drop one.")
                names: list[Any] = []
                self.upload.add(_pictures_among(frame[column], names))
                frame = frame.drop(columns=column).assign(file=names)
        self.upload.add([(FRAME, csv_of(frame))])
        return self._with_named_files(existing(folder), FRAME)

    def listed(self, photos: Iterable[tuple[str, Any]], folder: AnyPath) -> dict[str, Any]:
        """Each is a category and a path, an address, a Pillow image, or (name, Pillow image)."""
        categories, names = list[str](), list[Any]()

        def each_photo() -> Iterator[Any]:
            for category, photo in photos:
                categories.append(category or _folder_of(photo))
                yield photo

        self.upload.add(_pictures_among(each_photo(), names))
        for name in names:
            if not isinstance(name, str):
                raise IconicError(f"Give paths or Pillow images, not {type(name).__name__}.")
        if not names:
            raise IconicError("The list holds no photos.")
        csv.writer(text := StringIO()).writerows(
            [("category", "file"), *zip(categories, names, strict=True)]
        )
        self.upload.add([(LIST, _text(text.getvalue()).encode())])
        return self._with_named_files(existing(folder), LIST)

    def _with_named_files(self, folder: Path, file: str) -> dict[str, Any]:
        asked = {**self._fields(folder), "file": file, "of": self._of}
        named = self._connection.post("named-files", asked)["files"]
        found = zip(named.values(), map(Finder(folder), named), strict=True)
        self.upload.add([(name, if_photo(path)) for name, path in found if path])
        return {**self._fields(folder), "file": file}

    def _fields(self, folder: Path) -> dict[str, Any]:
        name = _text(folder.absolute().name) or "photos"
        return {"upload": self.upload.reference, "folder": name, "encoding": self._encoding}


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def table_file(table: Any, of: str) -> Pair:
    if is_frame(table):
        return f"{of}.csv", csv_of(table)
    if not is_path(table) or not (path := existing(table)).is_file():
        raise IconicError(f"Give the {of} as a table's path or a data frame.")
    return path.name.lstrip("."), path


def with_categories(source: Any, category: str) -> Iterator[tuple[str, Any]]:
    """For `Sending.listed`: from one photo, several, or a mapping of either by name."""
    if isinstance(source, Mapping):
        for key, value in source.items():
            if is_picture(value):
                yield category, (str(key), value)
            elif isinstance(value, str | os.PathLike) and Path(value).expanduser().is_dir():
                files = files_under(Path(value).expanduser())
                yield from ((str(key), path) for _, path in files)
            else:
                yield from with_categories(value, str(key))
    elif (
        isinstance(source, Iterable)
        and not isinstance(source, str | bytes)
        and not _is_array(source)
    ):
        yield from ((category, photo) for photo in source)
    else:
        yield category, source


def _is_array(value: Any) -> bool:
    return is_frame(value) or getattr(value, "ndim", 1) > 1


def _pictures_among(cells: Iterable[Any], names: list[Any]) -> Iterator[Pair]:
    """Give the Pillow images as files, one at a time, and add to `names` what each cell is called.

    One without a name is named for its pixels, so no two that differ share one.
    """
    digests: dict[str, str] = {}
    for cell in cells:
        name, picture = cell if isinstance(cell, tuple) and len(cell) == 2 else ("", cell)
        if not is_picture(picture):
            names.append(os.fspath(cell) if isinstance(cell, os.PathLike) else cell)
            continue
        digest = hashlib.sha256(data := png_of(picture)).hexdigest()
        names.append(name := str(name).strip() or f"{digest[:12]}.png")
        if name not in digests:
            digests[name] = digest
            yield f"named/{hashlib.sha256(name.encode()).hexdigest()}", data
        elif digests[name] != digest:
            raise IconicError(f"Two images that differ are called “{name}”; rename one.")


def _folder_of(photo: Any) -> str:
    if not isinstance(photo, str | os.PathLike) or "://" in os.fspath(photo):
        raise IconicError('Say which category these photos join, as in category="fox".')
    return Path(photo).absolute().parent.name


def _text(name: str) -> str:
    """Bytes of a file's name that are no text are spelled out."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
