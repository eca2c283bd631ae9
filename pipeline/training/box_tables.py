"""The files that a table of boxes names, for fitting a model to them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.sources.entries import NOWHERE
from pipeline.sources.files.paths import disk_finder
from pipeline.sources.files.places import disk_path
from pipeline.tables.boxes import ListedBox, Size, boxes_on_files
from pipeline.vision.decode import Decoded, decode_file


class BoxOnFile(NamedTuple):
    file: Path
    corners: list[float]  # as fractions of the upright photo
    listed: ListedBox

    @property
    def is_sky(self) -> bool:
        return self.listed.subject_or("object") == "sky"


def read_box_table(table: Path, optional: Sequence[str] = ()) -> Iterator[BoxOnFile]:
    """The boxes that people drew, without any that a model predicted.

    Paths start at the table's folder. A photo is opened only if a box needs its size.
    """
    find = disk_finder(table.parent)
    sizes: dict[Path, Size] = {}
    for box in boxes_on_files(table, ["label", "subject", "origin", *optional]):
        if box.predicted:
            continue
        place = find(box.file)
        if not place or place.kind == NOWHERE:
            raise box.error(f"there is no file “{box.file}”; give its path from the table's folder")
        file = disk_path(place.name).resolve()
        if box.fits_any_photo:
            yield BoxOnFile(file, box.corners, box)
            continue
        if file not in sizes:
            photo = decode_photo(box, file.read_bytes(), at_least=1)
            sizes[file] = Size(photo.width, photo.height)
        yield BoxOnFile(file, box.fractions(sizes[file]), box)


def decode_photo(box: ListedBox, data: bytes, at_least: int) -> Decoded:
    try:
        return decode_file(data, at_least)
    except UserError as error:
        raise box.error(f"“{box.file}” cannot be used. {error}") from error
