"""Keeping boxes with their photos when categories are renamed or merged, or photos are moved."""

from collections.abc import Iterable

from django.db import transaction

from pipeline.boxes.precedence import boxes_of, counting, in_force
from pipeline.models import Box, Category
from pipeline.names import name_key
from pipeline.storage.bulk import IDS_A_QUERY, batched


def tie_boxes(category: Category, name: str) -> None:
    """Before it takes this name. Boxes that know a category only by its name take its id."""
    boxes_of(category).update(category=category, label=name_key(name))


@transaction.atomic
def carry_boxes(source: Category, target: Category, images: Iterable[int] | None = None) -> None:
    """Give the target the boxes of these images, which are moving, or with None all, in a merge.

    In a move the two categories are different things. So an image keeps what it has for the
    target already, a finding that it shows no `source` stays behind, and the boxes are copied,
    since studies of the source still have the photo.
    """
    label = name_key(target.name)
    if images is None:
        boxes_of(source).update(category=target, label=label)
        return
    for batch in batched(images, IDS_A_QUERY):
        found = counting(boxes_of(source).filter(image__in=batch))
        staying = {topic.image for topic, box in found.items() if not box.corners}
        at_target = in_force(boxes_of(target)).filter(image__in=batch)
        staying.update(at_target.values_list("image", flat=True))
        copies = list(boxes_of(source).filter(image__in=set(batch) - staying).order_by("pk"))
        for box in copies:
            box.pk, box.category, box.label = None, target, label
        Box.objects.bulk_create(copies)
