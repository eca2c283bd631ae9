"""Turn the rectangles that raters drew into agreed boxes, and hand those on to retraining."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evaluation.crowd import slots
from evaluation.kinds.boxes.rectangles import is_rectangle
from evaluation.models import Assignment, BoxConsensus, Item, Study, Task
from evaluation.results.loading import UnreadableAnswer
from evaluation.stats.boxes import merge
from pipeline.models import Box
from pipeline.storage.bulk import batched
from pipeline.tables.boxes import EDGES

State = BoxConsensus.State
LEAST_ANSWERS = 3  # with fewer, one careless rater could move a box


class Drawn(NamedTuple):
    rater: str
    box: list[float]  # empty if they saw nothing to draw


def drawings(study: Study, answers: QuerySet[Assignment]) -> defaultdict[int, list[Drawn]]:
    """What was drawn on each item, oldest first."""
    found = defaultdict(list)
    rows: Any = answers.order_by("pk").values_list("rater__pseudonym", "number", "order", "answer")
    for rater, number, order, answer in rows.iterator():
        match answer:
            case [None]:
                pass
            case [box] if is_rectangle(box):
                found[order[0]].append(Drawn(rater, box))
            case _:
                raise UnreadableAnswer(study, rater, number)
    return found


def work_out(
    study: Study, drawn: dict[int, list[Drawn]], ruled: QuerySet[BoxConsensus]
) -> Iterator[BoxConsensus]:
    """Work out these items' consensus, unsaved. An admin's box among `ruled` is kept."""
    rulings = dict(ruled.filter(ruled=True).values_list("pk", "box"))
    items = list(drawn.keys() | rulings.keys())
    merged = merge([[one.box for one in drawn.get(item, [])] for item in items])
    for item, found in zip(items, merged, strict=True):
        box, answers = rulings.get(item, found.box), len(found.agreeing)
        if item in rulings or (found.has_majority and answers >= min(LEAST_ANSWERS, study.quota)):
            state = State.BOXED if box else State.EMPTY
        else:
            state = State.DISPUTED if answers >= study.quota else State.OPEN
        yield BoxConsensus(
            item_id=item,
            subject=study.options["subject"],
            state=state,
            box=box,
            answers=answers,
            agreeing=sum(found.agreeing),
            ruled=item in rulings,
        )


def of_study(study: Study) -> QuerySet[BoxConsensus]:
    return BoxConsensus.objects.filter(item__category__study=study)


def settle(study: Study, items: list[int], answers: QuerySet[Assignment]) -> None:
    """Store what `answers`, which are all those that count, make of some items."""
    with slots.locked(study):
        stored = BoxConsensus.objects.filter(pk__in=items)
        fresh = list(work_out(study, drawings(study, answers), stored))
        stored.delete()
        BoxConsensus.objects.bulk_create(fresh)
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
    agreed = BoxConsensus.of_people(subject).filter(item__image__in=images, state=State.BOXED)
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
        BoxConsensus.objects.update_or_create(
            {"box": box or [], "ruled": box is not None}, item=item
        )
        settle(study, [item.pk], answers_on(item))
        what = "Left to the raters" if box is None else "Decided"
        study.log(f"{what} the box on {item} ({item.category}).", author)
