"""What a dataset is made of: a study's photos, each with its label and box."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evaluation.models import Item, Study
from evaluation.models.material import current_name
from pipeline.boxes.precedence import Topic, counting
from pipeline.models import Box
from pipeline.names import name_key
from pipeline.sources.entries import CREDIT_COLUMNS

CREDIT = ("source", *CREDIT_COLUMNS)

Placed = tuple[list[float] | None, str | None]  # a box and its origin


class ItemFile(NamedTuple):
    """An item's file and credit."""

    category: str  # as the study calls it
    category_today: str
    image: int
    sha256: str
    format: str
    width: int
    height: int
    source: str
    url: str
    page: str
    author: str
    licence: str
    licence_url: str
    attribution: str


class Sample(NamedTuple):
    photo: ItemFile
    confidence: float
    decided_by: str
    box: list[float] | None
    origin: str | None  # drawn, imported or predicted
    subject: str = Box.Subject.OBJECT.value
    votes: int = 0  # raters' answers on the photo


def class_of(sample: Sample) -> str:
    """What its box holds."""
    return "sky" if sample.subject == Box.Subject.SKY else sample.photo.category


def by_image(samples: Iterable[Sample]) -> list[list[Sample]]:
    found = defaultdict(list)
    for sample in samples:
        found[sample.photo.image].append(sample)
    return list(found.values())


def name_with_classes(same: list[Sample]) -> str:
    return f"{same[0].photo.source} ({', '.join(one.photo.category for one in same)})"


def items_of(study: Study) -> QuerySet[Item]:
    return study.items.filter(withdrawn=False, image__fault="")


def item_files(items: QuerySet[Item]) -> dict[int, ItemFile]:
    file = ("image__sha256", "image__format", "image__width", "image__height")
    credit = ("name", *CREDIT_COLUMNS)
    rows: Any = items.values_list(
        "pk", "category__name", current_name("category__"), "image", *file, *credit
    )
    return {pk: ItemFile(*rest) for pk, *rest in rows.iterator()}


def peoples_boxes(photos: dict[int, ItemFile]) -> dict[int, Placed]:
    """For a batch of items, the box that counts for each one's category, or None for no object."""
    subject, images = Box.Subject.OBJECT.value, [photo.image for photo in photos.values()]
    boxes = counting(Box.objects.filter(image__in=images, subject=subject))
    found: dict[int, Placed] = {}
    for item, photo in photos.items():
        if box := boxes.get(Topic(photo.image, subject, name_key(photo.category_today))):
            origin = "imported" if box.origin == Box.Origin.IMPORTED else "drawn"
            found[item] = (box.corners, origin) if box.corners else (None, None)
    return found
