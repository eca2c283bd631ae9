"""The one rule for which box counts, in retraining, in datasets and in what is left to draw.

For each image and label the latest word counts, even if it is that there is nothing to box. A
lone rater's counts only where there is no other, and an import's not once it is undone.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from pipeline.models import Box, BoxImport, Category, Photo
from pipeline.names import name_key
from pipeline.tables.boxes import EDGES
from pipeline.vision.overlap import area


class Topic(NamedTuple):
    """What a box is about. Boxes compete only within one."""

    image: int
    subject: str
    label: str  # the `name_key` of its name today; empty for the sky, or if nobody said


class CountingBox(NamedTuple):
    pk: int
    origin: str
    dated: datetime
    corners: list[float]  # empty if there is nothing to box


def in_force(boxes: QuerySet[Box]) -> QuerySet[Box]:
    return boxes.exclude(box_import__in=BoxImport.objects.filter(undone=True).values("pk"))


def counting(boxes: QuerySet[Box]) -> dict[Topic, CountingBox]:
    """The box that counts on each topic. `boxes` must hold all that compete."""
    lone_first = Case(When(origin=Box.Origin.LONE, then=0), default=1)
    weakest_first = in_force(boxes).order_by(lone_first, "dated", "pk")
    rows: Any = weakest_first.values_list(
        "image", "subject", "category__name", "label", "pk", "origin", "dated", *EDGES
    )
    key, found = cache(name_key), {}
    for image, subject, category, label, pk, origin, dated, *edges in rows.iterator():
        topic = Topic(image, subject, key(category) if category else label)
        found[topic] = CountingBox(pk, origin, dated, [] if None in edges else edges)
    return found


def counting_ids(images: Iterable[int]) -> set[int]:
    return {box.pk for box in counting(Box.objects.filter(image__in=images)).values()}


def boxes_of(category: Category) -> QuerySet[Box]:
    """The boxes round its object, including those that named it before it existed."""
    by_name = Q(category=None, label=name_key(category.name))
    return Box.objects.filter(Q(category=category) | by_name)


def not_yet_boxed(category: Category, subject: str) -> QuerySet[Photo]:
    """The photos of its pool on which no box counts, nor a finding that there is none."""
    is_sky = subject == Box.Subject.SKY
    boxes = Box.objects.filter(subject=subject) if is_sky else boxes_of(category)
    return category.pool().filter(~Exists(in_force(boxes).filter(image=OuterRef("image"))))


def main_boxes(boxes: QuerySet[Box]) -> dict[tuple[int, str], list[float]]:
    """One box for each image and subject: the largest that counts.

    Where anything counts for a category that the image is in, other labels are passed over.
    """
    photos = Photo.objects.filter(image__in=boxes.values("image"))
    key = cache(name_key)
    own = {(image, key(name)) for image, name in photos.values_list("image", "category__name")}
    rivals = defaultdict(list)
    for (image, subject, label), box in counting(boxes).items():
        size = area(box.corners) if box.corners else 0
        rivals[image, subject].append(((image, label) in own, size, box.corners))
    return {where: corners for where, each in rivals.items() if (corners := max(each)[-1])}


def count_main_boxes(boxes: QuerySet[Box], subject: str) -> int:
    """How many `main_boxes` has. Only a “nothing to box” can leave an image without one."""
    boxes = in_force(boxes).filter(subject=subject)
    in_doubt = boxes.filter(x0=None).values("image")
    certain = boxes.exclude(image__in=in_doubt).values("image").distinct().count()
    return certain + len(main_boxes(boxes.filter(image__in=in_doubt)))
