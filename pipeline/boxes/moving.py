"""Keeping boxes with their photos when categories are renamed or merged, or photos are moved."""

from collections.abc import Iterable

from django.db import transaction

from pipeline.boxes.precedence import boxes_of, counting, in_force
from pipeline.models import Category
from pipeline.names import name_key
from pipeline.storage.bulk import batched

IMAGES_AT_ONCE = 900


def tie_boxes(category: Category) -> None:
    """Before a rename: boxes that know a category only by its name take its id."""
    boxes_of(category).filter(category=None).update(category=category)


@transaction.atomic
def carry_boxes(source: Category, target: Category, images: Iterable[int] | None = None) -> None:
    """Relabel the boxes of these images, which are moving, or with None all of them, in a merge.

    In a move the two categories are different things. So an image keeps what it has for the
    target already, and a finding that it shows no `source` stays behind.
    """
    relabelled = {"category": target, "label": name_key(target.name)}
    if images is None:
        boxes_of(source).update(**relabelled)
        return
    for batch in batched(images, IMAGES_AT_ONCE):
        found = counting(boxes_of(source).filter(image__in=batch))
        staying = {topic.image for topic, box in found.items() if not box.corners}
        at_target = in_force(boxes_of(target)).filter(image__in=batch)
        staying.update(at_target.values_list("image", flat=True))
        boxes_of(source).filter(image__in=set(batch) - staying).update(**relabelled)
