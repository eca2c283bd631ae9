"""What a dataset is made of: a study's photos, each with its label and box."""

from typing import Any, NamedTuple

from django.db.models import QuerySet

from evaluation.models import BoxConsensus, Item, Study
from evaluation.models.material import current_name
from pipeline.models import Box
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.tables.boxes import EDGES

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


def items_of(study: Study) -> QuerySet[Item]:
    return study.items.filter(withdrawn=False, image__fault="")


def item_files(study: Study) -> dict[int, ItemFile]:
    file = ("image__sha256", "image__format", "image__width", "image__height")
    credit = ("name", *CREDIT_COLUMNS)
    rows: Any = items_of(study).values_list(
        "pk", "category__name", current_name("category__"), "image", *file, *credit
    )
    return {pk: ItemFile(*rest) for pk, *rest in rows.iterator()}


def peoples_boxes(study: Study) -> dict[tuple[int, str | None], Placed]:
    """By image and today's category name, since a box round the dog is no box of the sofa.

    A box that is tied to no category, such as an imported one, is under None.
    """
    images = items_of(study).values("image")
    agreed = BoxConsensus.of_people(Box.Subject.OBJECT).filter(
        item__image__in=images, state=BoxConsensus.State.BOXED
    )
    rows = agreed.order_by("pk").values_list("item__image", current_name("item__category__"), "box")
    found: dict[tuple[int, str | None], Placed] = {
        (image, category): (box, Box.Origin.DRAWN.value) for image, category, box in rows
    }
    in_studies = {image for image, _ in found}
    boxes: Any = Box.objects.filter(image__in=images, subject=Box.Subject.OBJECT)
    for image, origin, *box in boxes.values_list("image", "origin", *EDGES):
        if origin == Box.Origin.IMPORTED or image not in in_studies:
            found[image, None] = box, origin
    return found
