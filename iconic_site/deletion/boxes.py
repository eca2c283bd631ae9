"""The boxes that a deletion would take with it."""

from django.db.models import Exists, OuterRef, QuerySet

from evaluation.models import Example, Item
from pipeline.boxes.precedence import counting
from pipeline.models import Arrival, Box, Category, Photo


def count_lost_boxes(doomed: Category | Photo) -> int:
    if isinstance(doomed, Category):
        return count_boxes_lost_with(doomed.photos.all())
    return count_boxes_lost_with(Photo.objects.filter(pk=doomed.pk))


def count_boxes_lost_with(photos: QuerySet[Photo]) -> int:
    """Of the boxes that count."""
    return sum(bool(box.corners) for box in counting(boxes_lost_with(photos)).values())


def boxes_lost_with(photos: QuerySet[Photo]) -> QuerySet[Box]:
    """They stay while a category, a study or an unfinished import has their image."""
    image = OuterRef("image")
    boxes = Box.objects.filter(Exists(photos.filter(image=image)))
    others = Photo.objects.filter(~Exists(photos.filter(pk=OuterRef("pk"))))
    arriving = Arrival.objects.filter(state=Arrival.State.STORED)
    for keepers in (others, Item.objects.all(), Example.objects.all(), arriving):
        boxes = boxes.filter(~Exists(keepers.filter(image=image)))
    return boxes
