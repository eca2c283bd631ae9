"""The boxes that a deletion would take with it."""

from django.db.models import Exists, OuterRef, QuerySet

from evaluation.models import Example, Item
from pipeline.boxes.precedence import counting
from pipeline.models import Box, Category, Photo


def count_lost_boxes(doomed: Category | Photo) -> int:
    if isinstance(doomed, Category):
        return count_boxes_lost_with(doomed.photos.all())
    return count_boxes_lost_with(Photo.objects.filter(pk=doomed.pk))


def count_boxes_lost_with(photos: QuerySet[Photo]) -> int:
    """How many boxes that count would go. They stay while a category or study has their image."""
    boxes = Box.objects.filter(image__in=photos.values("image"))
    others = Photo.objects.exclude(pk__in=photos.values("pk"))
    for keepers in (others, Item.objects.all(), Example.objects.all()):
        boxes = boxes.filter(~Exists(keepers.filter(image=OuterRef("image"))))
    return sum(bool(box.corners) for box in counting(boxes).values())
