"""Turn the rectangles that raters drew into agreed boxes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from evaluation.crowd import slots
from evaluation.kinds.boxes.publishing import publish
from evaluation.kinds.boxes.rectangles import is_rectangle
from evaluation.models import Assignment, BoxConsensus, Item, Study, Task
from evaluation.results.loading import UnreadableAnswer
from evaluation.stats.boxes import merge
from pipeline.models import Box
from pipeline.storage.bulk import batched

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


def has_one_rater(answers: QuerySet[Assignment]) -> bool:
    first = answers.values_list("rater", flat=True)[:1]
    return not answers.exclude(rater__in=list(first)).exists()


def work_out(
    study: Study,
    drawn: dict[int, list[Drawn]],
    ruled: QuerySet[BoxConsensus],
    everyone: bool = False,
) -> Iterator[BoxConsensus]:
    """Work out these items' consensus, unsaved. An admin's box among `ruled` is kept."""
    rulings = dict(ruled.filter(ruled=True).values_list("pk", "box"))
    # Asked afresh, since it may have been closed while this answer was on its way.
    is_closed = Study.every.filter(pk=study.pk, status=Study.Status.CLOSED).exists()
    expected = 1 if is_closed or has_one_rater(study.answers(everyone=everyone)) else study.quota
    items = list(drawn.keys() | rulings.keys())
    merged = merge([[one.box for one in drawn.get(item, [])] for item in items])
    for item, found in zip(items, merged, strict=True):
        box, answers = rulings.get(item, found.box), len(found.agreeing)
        if item in rulings or (found.has_majority and answers >= min(LEAST_ANSWERS, expected)):
            state = State.BOXED if box else State.EMPTY
        else:
            state = State.DISPUTED if answers >= expected else State.OPEN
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
        publish(
            study, fresh, {item: box for item, box in stored.values_list("pk", "published") if box}
        )
        stored.delete()
        BoxConsensus.objects.bulk_create(fresh)


def settle_tasks(study: Study, tasks: list[int]) -> None:
    study.refresh_from_db(fields=["quota"])
    for batch in batched(tasks, 100):
        pages = Task.objects.filter(pk__in=batch).values_list("items", flat=True)
        settle(study, list(chain(*pages)), study.answers().filter(task__in=batch))


def settle_unfinished(study: Study) -> None:
    """Photos that are short of answers are settled while the study is closed or has one rater."""
    short = of_study(study).filter(answers__lt=study.quota, ruled=False)
    if waiting := set(short.values_list("pk", flat=True)):
        tasks = study.tasks.values_list("pk", "items")
        settle_tasks(study, [pk for pk, items in tasks if waiting.intersection(items)])


def follow_raters(study: Study) -> None:
    """Settle a lone rater's photos, or let them wait again now that the rater has company."""
    single = of_study(study).filter(answers=1, ruled=False)
    waiting, settled = single.filter(state=State.OPEN), single.exclude(state=State.OPEN)
    stale = waiting if has_one_rater(study.answers()) else settled
    if study.quota > 1 and stale.exists():
        settle_unfinished(study)


def answers_on(item: Item) -> QuerySet[Assignment]:
    tasks = item.category.tasks.filter(items__0=item.pk)
    return item.category.study.answers().filter(task__in=tasks)


def rule(item: Item, box: list[float] | None, author: str = "") -> None:
    """Set a photo's box whatever was drawn; empty for nothing. None hands it back to the raters."""
    study = item.category.study
    with slots.locked(study):
        BoxConsensus.objects.update_or_create(
            {"box": box or [], "ruled": box is not None}, item=item
        )
        settle(study, [item.pk], answers_on(item))
        if box is not None:
            Box.objects.filter(consensus=item.pk).update(dated=timezone.now())
        what = "Left to the raters" if box is None else "Decided"
        study.log(f"{what} the box on {item} ({item.category}).", author)
