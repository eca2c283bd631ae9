"""Which photos and boxes go into a study's dataset."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evaluation.kinds.boxes import tables
from evaluation.kinds.cleanup import decisions
from evaluation.models import Item, Outline, Study
from evaluation.results import Results
from pipeline.models import Box
from pipeline.tables.boxes import EDGES

Placed = tuple[list[float] | None, str | None]  # a box and its origin


class Shot(NamedTuple):
    """An item's file and credit."""

    category: str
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


class Sample(NamedTuple):
    shot: Shot
    confidence: float
    decided_by: str
    box: list[float] | None
    origin: str | None  # drawn, imported or predicted
    subject: str = Box.Subject.OBJECT.value


def items_of(study: Study) -> QuerySet[Item]:
    return study.items.filter(withdrawn=False, image__fault="")


def shots(study: Study) -> dict[int, Shot]:
    file = ("image__sha256", "image__format", "image__width", "image__height")
    credit = ("name", "url", "page", "author", "licence")
    rows: Any = items_of(study).values_list("pk", "category__name", "image", *file, *credit)
    return {pk: Shot(*rest) for pk, *rest in rows.iterator()}


def accepted(results: Results) -> Iterator[Sample]:
    """A clean-up's accepted photos, each with people's box if it has one, or else the run's."""
    study = results.study
    photos, peoples = shots(study), peoples_boxes(study)
    predicted = dict(study.labels.values_list("pk", "predicted"))
    for verdict in decisions.verdicts(results):
        if verdict.status == "accepted" and (shot := photos.get(verdict.item)):
            guess = predicted.get(verdict.item)
            box, origin = (
                peoples.get((shot.image, shot.category))
                or peoples.get((shot.image, None))
                or (guess, guess and "predicted")
            )
            yield Sample(shot, verdict.confidence, verdict.decided_by, box, origin)


def peoples_boxes(study: Study) -> dict[tuple[int, str | None], Placed]:
    """By image and category name, since a box drawn round the dog is no box of the sofa.

    A box that is tied to no category, such as an imported one, is under None.
    """
    images = items_of(study).values("image")
    outlines = Outline.objects.filter(
        item__image__in=images,
        item__category__study__simulated=False,
        subject=Box.Subject.OBJECT,
        state=Outline.State.BOXED,
    )
    rows = outlines.order_by("pk").values_list("item__image", "item__category__name", "box")
    found: dict[tuple[int, str | None], Placed] = {
        (image, category): (box, Box.Origin.DRAWN.value) for image, category, box in rows
    }
    outlined = {image for image, _ in found}
    boxes: Any = Box.objects.filter(image__in=images, subject=Box.Subject.OBJECT)
    for image, origin, *box in boxes.values_list("image", "origin", *EDGES):
        if origin == Box.Origin.IMPORTED or image not in outlined:
            found[image, None] = box, origin
    return found


def boxed(results: Results) -> Iterator[Sample]:
    """The photos on which a study of boxes has agreed one."""
    found = tables.outlines_of(results)
    for item, shot in shots(results.study).items():
        if (one := found.get(item)) and one.state == Outline.State.BOXED:
            judged = (
                (1.0, "admin") if one.ruled else (round(one.agreeing / one.answers, 4), "raters")
            )
            yield Sample(shot, *judged, one.box, Box.Origin.DRAWN.value, one.subject)
