"""The files that a table of boxes names, for fitting a model to them."""

from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.sources.entries import NOWHERE, Place
from pipeline.sources.files.paths import disk_finder
from pipeline.sources.files.places import disk_path
from pipeline.tables.box_placing import place
from pipeline.tables.boxes import ListedBox, Size, boxes_on_files
from pipeline.vision.decode import Decoded, decode_file

Tell = Callable[[str], None]


class BoxOnFile(NamedTuple):
    file: Path
    corners: list[float]  # as fractions of the upright photo
    listed: ListedBox

    @property
    def is_sky(self) -> bool:
        return self.listed.subject_or("object") == "sky"


def untold(note: str) -> None:
    """For a caller that has no use for what was done to a table's boxes."""


def read_box_table(
    table: Path, optional: Sequence[str] = (), tell: Tell = untold, encoding: str = ""
) -> list[BoxOnFile]:
    """The boxes that people drew, without any that are empty or that a model predicted.

    Paths start at the table's folder. A photo is opened only if a box needs its size.
    """
    listed, read = boxes_on_files(table, ["label", "subject", "origin", *optional], encoding)
    boxes = [box for box in listed if not box.predicted]
    find = disk_finder(table.parent)
    files = [_file_of(box, find) for box in boxes]
    sizes: dict[Path, Size] = {}

    def upright(index: int) -> Size:
        if (file := files[index]) not in sizes:
            photo = decode_photo(boxes[index], file.read_bytes(), at_least=1)
            sizes[file] = Size(photo.width, photo.height)
        return sizes[file]

    placed = place(boxes, upright)
    tell(" ".join([*read, *placed.notes()]))
    return [box for box in map(BoxOnFile, files, placed.corners, boxes) if box.corners]


def _file_of(box: ListedBox, find: Callable[[str], Place | None]) -> Path:
    names = [box.file]
    if name := box.name_before_upload:
        names += [str(PureWindowsPath(box.file).parent / name), name]
    for found in map(find, names):
        if found and found.kind != NOWHERE:
            return disk_path(found.name).resolve()
    raise box.error(f"there is no file “{box.file}”; give its path from the table's folder")


def decode_photo(box: ListedBox, data: bytes, at_least: int) -> Decoded:
    try:
        return decode_file(data, at_least)
    except UserError as error:
        raise box.error(f"“{box.file}” cannot be used. {error}") from error
