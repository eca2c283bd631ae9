"""Reading boxes that people drew elsewhere, from a table or from COCO JSON."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from io import SEEK_END
from typing import IO, Any, NamedTuple

from pipeline.errors import UserError
from pipeline.models import Box
from pipeline.tables.read import Row, read_table
from pipeline.tables.records import MAX_BYTES

EDGES = ("x0", "y0", "x1", "y1")
ALIASES = {
    "file": ["source", "image", "filename", "photo", "path"],
    "x0": ["xmin", "left"],
    "y0": ["ymin", "top"],
    "x1": ["xmax", "right"],
    "y1": ["ymax", "bottom"],
    "label": ["class"],
    "subject": ["box_subject"],
    "origin": ["box_origin"],
}
OPTIONAL = ("category", "label", "subject", "origin", "width", "height")
MOST_BOXES = 1_000_000
LARGEST_FRACTION = 1.5  # a table with a larger number is in pixels


class Given(NamedTuple):
    """A box as its file gives it."""

    file: str
    corners: list[float]
    pixels: bool
    frame: tuple[float, float] | None  # the size of the copy that it was drawn on, if stated
    category: str
    label: str
    subject: str  # empty if the file does not say
    predicted: bool
    error: Callable[[str], UserError]  # says where in the file a fault lies


def read_boxes(file: IO[bytes], name: str) -> list[Given]:
    boxes = []
    for box in (in_coco if name.lower().endswith(".json") else in_table)(file, name):
        boxes.append(box)
        if len(boxes) > MOST_BOXES:
            raise UserError(f"{name} has more than {MOST_BOXES:,} boxes; split it.")
    if not boxes:
        raise UserError(f"{name} has no boxes; add some, or choose another file.")
    if any(box.pixels for box in boxes):
        return [box._replace(pixels=True) for box in boxes]
    return boxes


def in_table(file: IO[bytes], name: str) -> Iterator[Given]:
    for row in read_table(file, ["file", *EDGES], OPTIONAL, ALIASES, name):
        if not any(map(row.get, EDGES)):  # a photo without a box, as in our own exports
            continue
        corners = [row.number(edge) for edge in EDGES]
        sized = row.get("width") and row.get("height")
        yield Given(
            file=row.text("file"),
            corners=corners,
            pixels=max(corners) > LARGEST_FRACTION,
            frame=(row.integer("width"), row.integer("height")) if sized else None,
            category=row.get("category"),
            label=row.get("label"),
            subject=subject_in(row),
            predicted=row.get("origin").lower() == "predicted",
            error=partial(row.table.error, row.line),
        )


def subject_in(row: Row) -> str:
    subject = row.get("subject").lower()
    if subject and subject not in Box.Subject.values:
        raise row.error(f"subject is “{subject[:40]}”; write object or sky")
    return subject


def in_coco(file: IO[bytes], name: str) -> Iterator[Given]:
    def error(number: int, cause: str) -> UserError:
        return UserError(f"Annotation {number} of {name}: {cause}.")

    coco = load_json(file, name)
    try:
        images = {image["id"]: image for image in coco["images"]}
        labels = {one["id"]: str(one["name"]) for one in coco.get("categories", [])}
        annotations = list(coco["annotations"])
    except (KeyError, TypeError):
        raise UserError(f"{name} is not COCO JSON; it needs images and annotations.") from None
    for number, one in enumerate(annotations, 1):
        try:
            if not one.get("iscrowd"):
                yield from_annotation(one, images, labels, partial(error, number))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            advice = "give it a bbox of four numbers, and the id of an image that has a file_name"
            raise error(number, advice) from None


def load_json(file: IO[bytes], name: str) -> Any:
    if file.seek(0, SEEK_END) > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES // 10**6} MB; split it.")
    file.seek(0)
    try:
        return json.load(file)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not valid JSON ({error}); export it again.") from None


def from_annotation(
    one: Any, images: dict[Any, Any], labels: dict[Any, str], error: Callable[[str], UserError]
) -> Given:
    image, (x, y, width, height) = images[one["image_id"]], map(float, one["bbox"])
    sized = image.get("width") and image.get("height")
    return Given(
        file=str(image["source"] if "origin" in one and "source" in image else image["file_name"]),
        corners=[x, y, x + width, y + height],
        pixels=True,
        frame=(float(image["width"]), float(image["height"])) if sized else None,
        category="",
        label=labels.get(one.get("category_id"), ""),
        subject="",
        predicted=one.get("origin") == "predicted",
        error=error,
    )
