"""Put imported boxes on the photos that they name."""

from collections import defaultdict
from math import isclose
from typing import IO, Any, NamedTuple

from pipeline.errors import UserError
from pipeline.models import Box, Photo
from pipeline.names import path_key
from pipeline.storage.bulk import batched
from pipeline.tables.boxes import EDGES, Given, read_boxes
from pipeline.wording import counted

OVERHANG = 0.02  # drawing tools let a box stray this far off the photo


class Named(NamedTuple):
    path: tuple[str, ...]
    category: str
    image: int
    width: int
    height: int


def import_boxes(file: IO[bytes], name: str, subject: str = Box.Subject.OBJECT) -> str:
    """Store every box, or none if one is faulty, and say what was done.

    A photo keeps one box of each subject: the largest of those labelled with its category, or
    else the largest. `subject` is for the boxes whose file does not say.
    """
    given = read_boxes(file, name)
    drawn = [box for box in given if not box.predicted]
    if not drawn:
        raise UserError(f"A model predicted every box in {name}; import boxes that people drew.")
    offered, unknown = place(drawn, subject)
    if not offered:
        raise UserError(
            f"{name} names no photo that has been added (its first is {unknown[0]}); "
            "add the photos first, or name them as `iconic export photos` does."
        )
    store({key: max(boxes)[-1] for key, boxes in offered.items()})
    lesser, predicted = len(drawn) - len(unknown) - len(offered), len(given) - len(drawn)
    sentences = [
        f"Imported {counted(len(offered), 'box', 'es')}.",
        lesser and f"Left out {lesser:,} on photos that have a more prominent one.",
        predicted and f"Left out {predicted:,} that a model predicted.",
        unknown and f"Left out {len(unknown):,} on unknown photos, such as {unknown[0]}.",
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)


def place(boxes: list[Given], subject: str) -> tuple[dict[tuple[int, str], list[Any]], list[str]]:
    """Each image's and subject's boxes, with their prominence, and the names that fit no photo."""
    photos, unknown = photos_by_name(), []
    offered = defaultdict(list)
    called: dict[Named, str] = {}
    for box in boxes:
        if not (found := matches(box, photos)):
            unknown.append(
                f"“{box.file[:100]}”" + f" in “{box.category[:100]}”" * bool(box.category)
            )
            continue
        if parts(other := called.setdefault(found[0], box.file)) != parts(box.file):
            raise box.error(f"“{box.file}” and “{other}” fit the same photo; keep one of them")
        x0, y0, x1, y1 = corners = as_fractions(box, found[0])
        what = box.subject or ("sky" if box.label.lower() == "sky" else subject)
        its_own = any(photo.category == path_key(box.label) for photo in found)
        offered[found[0].image, what].append((its_own, (x1 - x0) * (y1 - y0), corners))
    return offered, unknown


def parts(path: str) -> tuple[str, ...]:
    return tuple(path_key(path).split("/"))


def photos_by_name() -> dict[tuple[str, ...], list[Named]]:
    """Every photo, under each ending of its path: ("1.jpg",), ("horse", "1.jpg") and so on."""
    photos = defaultdict(list)
    rows: Any = Photo.objects.values_list(
        "source", "category__name", "image", "image__width", "image__height"
    )
    for source, category, *rest in rows.iterator():
        photo = Named(parts(source), path_key(category), *rest)
        for start in range(len(photo.path)):
            photos[photo.path[start:]].append(photo)
    return photos


def matches(box: Given, photos: dict[tuple[str, ...], list[Named]]) -> list[Named]:
    """The photos of the one image that a box names. Either path may have more leading folders."""
    path = parts(box.file)
    for start in range(len(path)):
        ending = photos.get(path[start:], [])
        found = [photo for photo in ending if start == 0 or photo.path == path[start:]]
        if box.category:
            found = [one for one in found if one.category == path_key(box.category)]
        found = [photo for photo in found if photo.path == path] or found
        found = [photo for photo in found if photo.category in path[:start]] or found
        if len({photo.image for photo in found}) > 1:
            raise box.error(
                f"several photos are called “{box.file[:100]}”; give its folder or its category"
            )
        if found:
            return found
    return []


def as_fractions(box: Given, photo: Named) -> list[float]:
    width, height = box.frame or (photo.width, photo.height)
    if min(width, height) <= 0 or not isclose(
        width * photo.height, height * photo.width, rel_tol=0.03
    ):
        raise box.error(
            f"it is for a photo of {width:g} × {height:g}, but upright “{box.file[:100]}” is "
            f"{photo.width} × {photo.height}; give boxes on the whole, upright photo"
        )
    if box.pixels and max(box.corners) <= 1:
        raise box.error("this box is in fractions, but others are in pixels; use one or the other")
    scale = (width, height) * 2 if box.pixels else (1,) * 4
    corners = [edge / size for edge, size in zip(box.corners, scale, strict=True)]
    if not all(-OVERHANG <= edge <= 1 + OVERHANG for edge in corners):
        raise box.error(
            f"the box is not inside the photo; give fractions from 0 to 1 throughout, or pixels "
            f"within {width:g} × {height:g}"
        )
    x0, y0, x1, y1 = corners = [round(min(max(edge, 0), 1), 5) for edge in corners]
    if x0 >= x1 or y0 >= y1:
        raise box.error("the box is empty or inside out; give its top left corner first")
    return corners


def store(boxes: dict[tuple[int, str], list[float]]) -> None:
    rows = (
        Box(image_id=image, subject=subject, origin=Box.Origin.IMPORTED, x0=x0, y0=y0, x1=x1, y1=y1)
        for (image, subject), (x0, y0, x1, y1) in boxes.items()
    )
    for batch in batched(rows, 1000):
        Box.objects.bulk_create(
            batch,
            update_conflicts=True,
            unique_fields=["image", "subject"],
            update_fields=["origin", *EDGES],
        )
