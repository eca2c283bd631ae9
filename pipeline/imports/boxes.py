"""Put imported boxes on the photos that they name."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from django.db import connection, transaction

from pipeline.errors import UserError
from pipeline.models import Box, Photo
from pipeline.names import path_key
from pipeline.reporting import Report, phase, unreported
from pipeline.tables.boxes import EDGES, ListedBox, Size, boxes_on_photos
from pipeline.wording import counted

PathParts = tuple[str, ...]


class KnownPhoto(NamedTuple):
    source: str
    path: PathParts
    category: str  # its `path_key`, since a folder may stand for it
    image_id: int
    size: Size


class RankedBox(NamedTuple):
    """Of a photo's boxes, the greatest in this order is kept."""

    shows_category: bool
    area: float
    corners: list[float]


@dataclass
class CheckedBoxes:
    """A file's boxes, ready to be stored, and how many of them were left out."""

    kept: dict[tuple[int, str], RankedBox] = field(default_factory=dict)  # by image and subject
    less_prominent: int = 0
    predicted: int = 0
    unknown: list[str] = field(default_factory=list)

    def offer(self, image_id: int, subject: str, box: RankedBox) -> None:
        if rival := self.kept.get((image_id, subject)):
            self.less_prominent += 1
            box = max(box, rival)
        self.kept[image_id, subject] = box

    def summary(self) -> str:
        said = [f"Imported {counted(len(self.kept), 'box', 'es')}."]
        if self.less_prominent:
            said.append(
                f"Left out {self.less_prominent:,} on photos that have a more prominent one."
            )
        if self.predicted:
            said.append(f"Left out {self.predicted:,} that a model predicted.")
        if self.unknown:
            said.append(
                f"Left out {len(self.unknown):,} on unknown photos, such as {self.unknown[0]}."
            )
        return " ".join(said)


def import_boxes(
    file: IO[bytes], name: str, subject: str = Box.Subject.OBJECT, report: Report = unreported
) -> str:
    """Store every box, or none if one is faulty, and say what was done."""
    boxes = check_boxes(file, name, subject, report)
    store_boxes(boxes)
    return boxes.summary()


def check_boxes(
    file: IO[bytes], name: str, subject: str, report: Report = unreported
) -> CheckedBoxes:
    """The slow part of an import, which stores nothing.

    A photo keeps one box of each subject: the largest of those labelled with its category, or
    else the largest. `subject` is for the boxes whose file does not say.
    """
    listed = boxes_on_photos(file, name, phase(report, 0, 50))
    if not listed:
        raise UserError(f"{name} has no boxes; add some, or choose another file.")
    drawn = [box for box in listed if not box.predicted]
    if not drawn:
        raise UserError(f"A model predicted every box in {name}; import boxes that people drew.")
    checked = _put_on_photos(drawn, subject, phase(report, 50, 95))
    checked.predicted = len(listed) - len(drawn)
    if not checked.kept:
        raise UserError(
            f"{name} names no photo that has been added (its first is {checked.unknown[0]}); "
            "add the photos first, or name them as `iconic export photos` does."
        )
    return checked


@transaction.atomic
def store_boxes(boxes: CheckedBoxes) -> None:
    """In plain SQL, because raters wait for this transaction and `bulk_create` is far slower."""
    replaced = ("origin", *EDGES)
    sql = (
        f"INSERT INTO {Box._meta.db_table} (image_id, subject, {', '.join(replaced)}) "
        "VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT (image_id, subject) DO UPDATE SET "
    ) + ", ".join(f"{column} = excluded.{column}" for column in replaced)
    origin = Box.Origin.IMPORTED.value
    rows: list[tuple[int | str | float, ...]] = [
        (image, subject, origin, *box.corners) for (image, subject), box in boxes.kept.items()
    ]
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


def _put_on_photos(boxes: list[ListedBox], default_subject: str, report: Report) -> CheckedBoxes:
    photos, checked = _photos_by_ending(), CheckedBoxes()
    first_called: dict[KnownPhoto, str] = {}
    for done, box in enumerate(boxes):
        report(done, len(boxes))
        if not (found := _photos_named(box, photos)):
            where = f" in “{box.category[:100]}”" if box.category else ""
            checked.unknown.append(f"“{box.file[:100]}”{where}")
            continue
        photo = found[0]
        other = first_called.setdefault(photo, box.file)
        if other != box.file and path_key(other) != path_key(box.file):
            raise box.error(f"“{box.file}” and “{other}” fit the same photo; keep one of them")
        x0, y0, x1, y1 = corners = box.fractions(photo.size)
        label = path_key(box.label)
        subject = box.subject_or(str(default_subject))
        shows_category = any(each.category == label for each in found)
        area = (x1 - x0) * (y1 - y0)
        checked.offer(photo.image_id, subject, RankedBox(shows_category, area, corners))
    return checked


def _parts(path: str) -> PathParts:
    return tuple(path_key(path).split("/"))


def _photos_by_ending() -> dict[PathParts, list[KnownPhoto]]:
    """Every photo, under each ending of its path: ("1.jpg",), ("horse", "1.jpg") and so on."""
    photos = defaultdict(list)
    rows = Photo.objects.values_list(
        "source", "category__name", "image", "image__width", "image__height"
    )
    for source, category, image_id, width, height in rows.iterator():
        path = _parts(source)
        photo = KnownPhoto(source, path, path_key(category), image_id, Size(width, height))
        for start in range(len(path)):
            photos[path[start:]].append(photo)
    return photos


def _photos_named(box: ListedBox, photos: dict[PathParts, list[KnownPhoto]]) -> list[KnownPhoto]:
    """The photos of the one image that a box names. Either path may have more leading folders."""
    path = _parts(box.file)
    for start in range(len(path)):
        folders, ending = path[:start], path[start:]
        found = [photo for photo in photos.get(ending, []) if not folders or photo.path == ending]
        if box.category:
            category = path_key(box.category)
            found = [photo for photo in found if photo.category == category]
        found = [photo for photo in found if photo.path == path] or found
        found = [photo for photo in found if photo.category in folders] or found
        if _are_different_images(found):
            found = [photo for photo in found if photo.source == box.file] or found
        if _are_different_images(found):
            raise box.error(
                f"several photos are called “{box.file[:100]}”; give its folder or its category"
            )
        if found:
            return found
    return []


def _are_different_images(photos: list[KnownPhoto]) -> bool:
    return len({photo.image_id for photo in photos}) > 1
