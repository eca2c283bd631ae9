"""Turn the rectangles that raters drew into agreed boxes, and hand those on to retraining."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import QueryDict

from evaluation.crowd import slots
from evaluation.models import Assignment, Item, Outline, Study, Task
from evaluation.stats.boxes import merge
from pipeline.errors import UserError
from pipeline.models import Box
from pipeline.storage.bulk import batched
from pipeline.tables.boxes import EDGES

State = Outline.State
LEAST_ANSWERS = 3  # with fewer, one careless rater could move a box
SMALLEST_SIDE = 0.01


class Drawn(NamedTuple):
    rater: str
    box: list[float]  # empty if they saw nothing to draw


def read_box(posted: QueryDict) -> list[float]:
    """The rectangle in a posted form, or an empty list for "there is nothing to draw"."""
    if "none" in posted:
        return []
    try:
        x0, y0, x1, y1 = box = [round(float(edge), 5) for edge in posted.get("box", "").split(",")]
    except ValueError:
        raise UserError("Draw a rectangle, or say that there is nothing to draw.") from None
    if not all(0 <= edge <= 1 for edge in box) or min(x1 - x0, y1 - y0) < SMALLEST_SIDE:
        raise UserError("That rectangle is too small, or not on the photo. Please draw it again.")
    return box


def drawings(answers: QuerySet[Assignment]) -> defaultdict[int, list[Drawn]]:
    """What was drawn on each item, oldest first."""
    found = defaultdict(list)
    rows: Any = answers.order_by("pk").values_list("rater__pseudonym", "order", "answer")
    for rater, (item,), (box,) in rows.iterator():
        if box is not None:
            found[item].append(Drawn(rater, box))
    return found


def outline(
    study: Study, drawn: dict[int, list[Drawn]], ruled: QuerySet[Outline]
) -> Iterator[Outline]:
    """Work out these items' outlines, unsaved. An admin's box among `ruled` is kept."""
    rulings = dict(ruled.filter(ruled=True).values_list("pk", "box"))
    items = list(drawn.keys() | rulings.keys())
    merged = merge([[one.box for one in drawn.get(item, [])] for item in items])
    for item, found in zip(items, merged, strict=True):
        box, answers = rulings.get(item, found.box), len(found.agreeing)
        if item in rulings or (found.has_majority and answers >= min(LEAST_ANSWERS, study.quota)):
            state = State.BOXED if box else State.EMPTY
        else:
            state = State.DISPUTED if answers >= study.quota else State.OPEN
        yield Outline(
            item_id=item,
            subject=study.options["subject"],
            state=state,
            box=box,
            answers=answers,
            agreeing=sum(found.agreeing),
            ruled=item in rulings,
        )


def of_study(study: Study) -> QuerySet[Outline]:
    return Outline.objects.filter(item__category__study=study)


def settle(study: Study, items: list[int], answers: QuerySet[Assignment]) -> None:
    """Store what `answers`, which are all those that count, make of some items."""
    with slots.locked(study):
        stored = Outline.objects.filter(pk__in=items)
        fresh = list(outline(study, drawings(answers), stored))
        stored.delete()
        Outline.objects.bulk_create(fresh)
        publish(items, study.options["subject"])


def settle_tasks(study: Study, tasks: list[int]) -> None:
    study.refresh_from_db(fields=["quota"])
    for batch in batched(tasks, 100):
        pages = Task.objects.filter(pk__in=batch).values_list("items", flat=True)
        settle(study, list(chain(*pages)), study.answers().filter(task__in=batch))


def answers_on(item: Item) -> QuerySet[Assignment]:
    tasks = item.category.tasks.filter(items__0=item.pk)
    return item.category.study.answers().filter(task__in=tasks)


def publish(items: list[int], subject: str) -> None:
    """Give these items' images the box last agreed in any real study. Imported boxes stand."""
    images = Item.objects.filter(pk__in=items, category__study__simulated=False).values("image")
    agreed = Outline.objects.filter(
        item__image__in=images,
        item__category__study__simulated=False,
        subject=subject,
        state=State.BOXED,
    )
    latest = dict(agreed.order_by("pk").values_list("item__image", "box"))
    Box.objects.filter(image__in=images, subject=subject, origin=Box.Origin.DRAWN).delete()
    boxes = (
        Box(
            image_id=image,
            subject=subject,
            origin=Box.Origin.DRAWN,
            **dict(zip(EDGES, box, strict=True)),
        )
        for image, box in latest.items()
    )
    Box.objects.bulk_create(boxes, ignore_conflicts=True)


def rule(item: Item, box: list[float] | None, author: str = "") -> None:
    """Set a photo's box whatever was drawn; empty for nothing. None hands it back to the raters."""
    study = item.category.study
    with slots.locked(study):
        Outline.objects.update_or_create({"box": box or [], "ruled": box is not None}, item=item)
        settle(study, [item.pk], answers_on(item))
        what = "Left to the raters" if box is None else "Decided"
        study.log(f"{what} the box on {item} ({item.category}).", author)
