"""The one reader of boxes that people drew elsewhere, from a table or from COCO JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from io import SEEK_END
from math import isclose, isfinite
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from pipeline.errors import UserError
from pipeline.names import name_key
from pipeline.reporting import Report
from pipeline.tables.encodings import decode
from pipeline.tables.read import Row, read_table
from pipeline.tables.records import undecodable
from pipeline.tables.sheets import MAX_BYTES

EDGES = ("x0", "y0", "x1", "y1")
SUBJECTS = ("object", "sky")
# A table may have a photo's name and its path, as a dataset's metadata.csv does.
NAMES, PATHS = ["source", "image", "photo"], ["filename", "filepath", "path"]
ALIASES = {
    "file": NAMES,
    "x0": ["xmin", "left"],
    "y0": ["ymin", "top"],
    "x1": ["xmax", "right"],
    "y1": ["ymax", "bottom"],
    "label": ["class", "class_name", "label_name"],
    "subject": ["box_subject"],
    "origin": ["box_origin"],
    "truncated": ["cut"],
}
# Where a table names files on disk, a column of paths wins over one of photos' names, and
# `category` is a label, since there is no category to look in.
ALIASES_FOR_FILES = ALIASES | {
    "file": PATHS,
    "label": ["category"],
}
FALLBACKS_FOR_FILES = {"file": NAMES, "label": ALIASES["label"]}
COPY_SIZE = ("width", "height")
MOST_BOXES = 1_000_000
LARGEST_FRACTION = 1.5  # a table with a larger number is in pixels
# Label Studio puts eight hex digits before the name of an upload. A date is part of a name.
UPLOAD_PREFIX = re.compile(r"(?!(19|20)\d\d[01]\d[0-3]\d)([0-9a-f]{8}__)?[0-9a-f]{8}(-|__)")


class Size(NamedTuple):
    width: float
    height: float

    def __str__(self) -> str:
        return f"{self.width:g} × {self.height:g}"

    def has_shape_of(self, other: "Size") -> bool:
        return isclose(self.width * other.height, self.height * other.width, rel_tol=0.03)


class ListedBox(NamedTuple):
    """A box as its file lists it. Text is empty, and the rest None, where the file does not say."""

    file: str
    corners: list[float]  # in the order of EDGES
    in_pixels: bool
    error: Callable[[str], UserError]  # says where in the file a fault lies
    copy_size: Size | None = None  # of the copy that it was drawn on
    category: str = ""
    label: str = ""
    subject: str = ""
    predicted: bool = False
    truncated: bool | None = None

    def subject_or(self, default: str) -> str:
        """What it is drawn round. The label “sky” says so as well as the column does."""
        return self.subject or ("sky" if self.label and name_key(self.label) == "sky" else default)

    @property
    def fits_any_photo(self) -> bool:
        """Whether its corners are sound fractions as they stand."""
        x0, y0, x1, y1 = self.corners
        return not self.in_pixels and 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1

    @property
    def is_backwards(self) -> bool:
        x0, y0, x1, y1 = self.corners
        return x0 > x1 or y0 > y1

    @property
    def is_a_click(self) -> bool:
        """Whether it covers nothing, or less than a pixel across."""
        x0, y0, x1, y1 = self.corners
        side = min(abs(x1 - x0), abs(y1 - y0))
        return side < (1 if max(self.corners) > LARGEST_FRACTION else 1e-5)

    @property
    def name_before_upload(self) -> str:
        """Its file's own name if Label Studio seems to have renamed it, or else empty."""
        name = re.split(r"[/\\]", self.file)[-1]
        prefix = UPLOAD_PREFIX.match(name)
        return unquote(name[prefix.end() :]) if prefix else ""

    def drawn_on(self, upright: Size) -> Size:
        """The size that its pixels refer to, which must have its photo's shape."""
        size = self.copy_size or upright
        if min(size) <= 0 or not size.has_shape_of(upright):
            raise self.error(
                f"it is for a photo of {size}, but upright “{self.file[:100]}” is {upright}; "
                "give boxes on the whole, upright photo"
            )
        return size

    def fractions(self, size: Size) -> list[float]:
        """Its corners as fractions of a photo of this size, still unturned and unclipped."""
        if not self.in_pixels:
            return self.corners
        if max(map(abs, self.corners)) <= LARGEST_FRACTION:
            raise self.error(
                "this box is in fractions, but the file is in pixels; give it in pixels"
            )
        x0, y0, x1, y1 = self.corners
        return [x0 / size.width, y0 / size.height, x1 / size.width, y1 / size.height]


class BoxFile(NamedTuple):
    boxes: list[ListedBox]
    notes: list[str]  # on what was read


def boxes_on_photos(file: IO[bytes], name: str, report: Report, encoding: str = "") -> BoxFile:
    """The boxes of a table or a COCO file that names photos as they were added to the site."""
    if name.lower().endswith(".json"):
        return BoxFile(_all_of(_in_coco(file, name, encoding), name), [])
    optional = ["category", "label", "subject", "origin", *COPY_SIZE]
    table = read_table(
        file,
        ["file", *EDGES],
        optional,
        ALIASES,
        name,
        encoding=encoding,
        fallbacks={"file": PATHS},
    )
    return BoxFile(_all_of(_in_table(table.reporting(report)), name), table.notes)


def boxes_on_files(path: Path, optional: Sequence[str], encoding: str = "") -> BoxFile:
    """The boxes of a table of files on disk. Columns not asked for may hold anything."""

    def read(columns: Sequence[str]) -> BoxFile:
        table = read_table(
            path,
            ["file", *EDGES],
            columns,
            ALIASES_FOR_FILES,
            encoding=encoding,
            fallbacks=FALLBACKS_FOR_FILES,
        )
        return BoxFile(_all_of(_in_table(table), table.name), table.notes)

    found = read(optional)
    return read([*optional, *COPY_SIZE]) if found.boxes and found.boxes[0].in_pixels else found


def _all_of(listed: Iterable[ListedBox], name: str) -> list[ListedBox]:
    """If one box is in pixels, all are."""
    boxes = []
    for box in listed:
        boxes.append(box)
        if len(boxes) > MOST_BOXES:
            raise UserError(f"{name} has more than {MOST_BOXES:,} boxes; split it.")
    in_pixels = [box for box in boxes if box.in_pixels]
    if in_pixels and len(in_pixels) < len(boxes) / 2:
        raise in_pixels[0].error("this box is in pixels, but most are in fractions; give it so too")
    if in_pixels:
        return [box._replace(in_pixels=True) for box in boxes]
    return boxes


def _in_table(rows: Iterable[Row]) -> Iterator[ListedBox]:
    for row in rows:
        if not any(map(row.get, EDGES)):  # a photo without a box, as in our own exports
            continue
        corners = [row.number(edge) for edge in EDGES]
        sized = row.get("width") and row.get("height")
        yield ListedBox(
            file=row.text("file"),
            corners=corners,
            in_pixels=max(corners) > LARGEST_FRACTION,
            error=partial(row.table.error, row.line),
            copy_size=Size(row.integer("width"), row.integer("height")) if sized else None,
            category=row.get("category"),
            label=row.get("label"),
            subject=_subject_in(row),
            predicted=row.get("origin").lower() == "predicted",
            truncated=row.flag("truncated") if row.get("truncated") else None,
        )


def _subject_in(row: Row) -> str:
    subject = row.get("subject").lower()
    if subject and subject not in SUBJECTS:
        raise row.error(f"subject is “{subject[:40]}”; write object or sky")
    return subject


def _in_coco(file: IO[bytes], name: str, encoding: str) -> Iterator[ListedBox]:
    def error(number: int, cause: str) -> UserError:
        return UserError(f"Annotation {number} of {name}: {cause}.")

    coco = _load_json(file, name, encoding)
    try:
        images = {image["id"]: image for image in coco["images"]}
        labels = {str(one["id"]): str(one["name"] or "") for one in coco.get("categories", [])}
        annotations = list(coco["annotations"])
    except (KeyError, TypeError):
        raise UserError(f"{name} is not COCO JSON; it needs images and annotations.") from None
    for number, one in enumerate(annotations, 1):
        try:
            if not one.get("iscrowd"):
                yield _from_annotation(one, images, labels, partial(error, number))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            advice = "give it a bbox of four numbers, and the id of an image that has a file_name"
            raise error(number, advice) from None


def _load_json(file: IO[bytes], name: str, encoding: str) -> Any:
    if file.seek(0, SEEK_END) > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES // 10**6} MB; split it.")
    file.seek(0)
    data = file.read()
    try:
        return json.loads(decode(data, encoding))
    except UnicodeDecodeError as error:
        raise undecodable(data, error, name, encoding) from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not valid JSON ({error}); export it again.") from None


def _from_annotation(
    one: Any, images: dict[Any, Any], labels: dict[Any, str], error: Callable[[str], UserError]
) -> ListedBox:
    image = images[one["image_id"]]
    x, y, width, height = map(float, one["bbox"])
    if not isfinite(x + y + width + height):
        raise ValueError
    sized = image.get("width") and image.get("height")
    is_our_export = "origin" in one and "source" in image
    return ListedBox(
        file=str(image["source"] if is_our_export else image["file_name"]),
        corners=[x, y, x + width, y + height],
        in_pixels=True,
        error=error,
        copy_size=Size(float(image["width"]), float(image["height"])) if sized else None,
        label=labels.get(str(one.get("category_id")), ""),
        predicted=one.get("origin") == "predicted",
    )
