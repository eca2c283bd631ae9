"""Which photos a clean-up shows next. Votes go to those that are still in doubt."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from math import ceil
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, F, IntegerField, Max, QuerySet, Sum
from django.db.models.functions import Greatest

from evaluation.kinds.grid.labels import consensus_of
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Assignment, Item, Label, Rater, Study, Task
from evaluation.stats.consensus import LEAST_VOTES
from pipeline.storage.bulk import batched, insert

PAGE_SIZE = 40
KNOWN_A_PAGE = 3
# Weighing reads every vote, so it waits until one photo in this many has a new one.
WEIGH_EVERY = 20


class Offer(NamedTuple):
    votes: int  # with those on their way
    item: int
    category: int


def add_labels(study: Study, predicted: Mapping[tuple[str, int], Any]) -> None:
    """Give each item its row. `predicted` holds boxes by category name and image id."""
    items = study.items
    rows = list(items.values_list("pk", "category", "category__name", "image"))
    random.shuffle(rows)
    for batch in batched(enumerate(rows), 2000):
        values = [
            (item, category, turn, json.dumps(predicted.get((name, image))))
            for turn, (item, category, name, image) in batch
        ]
        with transaction.atomic():
            insert_labels(study, values)


def insert_labels(study: Study, rows: Iterable[tuple[int, int, int, str | None]]) -> None:
    """Without votes. Each row is an item, its category, its turn and its predicted box as JSON."""
    given = ("item_id", "category_id", "turn", "predicted")
    unvoted = {"study_id": study.pk, "votes": 0, "weighed": True, "settled": False}
    insert(Label, (*given, *unvoted), ((*row, *unvoted.values()) for row in rows))


def to_judge() -> QuerySet[Label]:
    shown = Label.objects.filter(item__withdrawn=False, item__image__isnull=False)
    return shown.filter(item__known__isnull=True).order_by("votes", "turn")


def in_doubt(study: Study) -> QuerySet[Label]:
    return to_judge().filter(settled=False, votes__lt=study.quota, ruling=None)


def most_pages(study: Study) -> int:
    sizes = to_judge().filter(study=study).order_by().values_list("category").annotate(Count("pk"))
    return sum(ceil(photos / PAGE_SIZE) for _, photos in sizes)


def raters_wanted(study: Study, pages: int) -> int:
    """Every photo in doubt takes one more vote at least. Which will take more is not known yet."""
    wanted = Greatest(min(LEAST_VOTES, study.quota) - F("votes"), 1, output_field=IntegerField())
    labels = in_doubt(study).filter(study=study).order_by().values_list("category")
    rows = [(votes, most) for _, votes, most in labels.annotate(all=Sum(wanted), most=Max(wanted))]
    in_all = sum(max(ceil(votes / PAGE_SIZE), most) for votes, most in rows)
    return max(ceil(in_all / pages), *(most for _, most in rows), 0)


def offers(study: Study, labels: QuerySet[Label], seen: set[int], out: Counter[int]) -> list[Offer]:
    """The least-voted photos that a rater has not seen and that have room for another."""
    found, untouched = [], 0
    for item, category, votes in labels.values_list("pk", "category", "votes").iterator(200):
        if item not in seen and votes + out[item] < study.quota:
            found.append(Offer(votes + out[item], item, category))
            if (untouched := untouched + (not out[item])) == PAGE_SIZE:
                break
    return sorted(found, key=lambda offer: offer.votes)[:PAGE_SIZE]


def shown_in(assignments: QuerySet[Assignment]) -> Counter[int]:
    return Counter(chain.from_iterable(assignments.values_list("order", flat=True)))


def unseen(labels: QuerySet[Label], seen: set[int]) -> Iterator[Offer]:
    rows = labels.values_list("votes", "pk", "category").iterator(200)
    return (offer for offer in map(Offer._make, rows) if offer.item not in seen)


def next_page(study: Study, rater: Rater | None) -> Task | None:
    """An unsaved page of one category for this rater, or for a newcomer."""
    seen = set(shown_in(rater.assignments.all())) if rater else set()
    out, is_paid = shown_in(study.pages_in_hand()), rater and rater.pages_due
    best = offers(study, in_doubt(study).filter(study=study), seen, out)
    if is_paid and not best:
        best = list(islice(unseen(to_judge().filter(study=study), seen), 1))
    if not best:
        return None
    category = best[0].category
    page = offers(study, in_doubt(study).filter(category=category), seen, out)
    if is_paid:
        others = unseen(to_judge().filter(category=category), seen | {one.item for one in page})
        page += islice(others, PAGE_SIZE - len(page))
    known = Item.objects.filter(category=category, known__isnull=False, withdrawn=False)
    checks = [
        item for item in known.exclude(image=None).values_list("pk", flat=True) if item not in seen
    ]
    items = [offer.item for offer in page] + checks[:KNOWN_A_PAGE]
    return Task(study=study, category_id=category, items=items, quota=1)


def add_votes(assignment: Assignment) -> None:
    answers = zip(assignment.order, assignment.answer or [], strict=True)
    voted = [item for item, vote in answers if vote is not None]
    Label.objects.filter(pk__in=voted).update(votes=F("votes") + 1, weighed=False)


def count_votes(assignment: Assignment) -> None:
    study = assignment.rater.study
    if assignment.holding:
        add_votes(assignment)
        if WEIGH_EVERY * study.labels.filter(weighed=False).count() >= study.labels.count():
            weigh_soon(study)


def weigh_soon(study: Study) -> None:
    """After the commit, so that it neither holds up other raters nor can lose an answer."""
    transaction.on_commit(partial(weigh, study), robust=True)


def weigh(study: Study, load: type[GridResults] = GridResults) -> GridResults:
    """Settle the photos that the votes have made sure, and reopen those that no longer are."""
    study.labels.filter(weighed=False).update(weighed=True)
    stored = {pk: rest for pk, *rest in study.labels.values_list("pk", "votes", "settled")}
    results = load(Study.every.get(pk=study.pk))
    settled = consensus_of(results).settled(results.study.quota).tolist()
    changes = defaultdict(list)
    for item, *now in zip(results.items, results.clicks.shown.tolist(), settled, strict=True):
        if (before := stored.get(item.pk, now)) != now:
            changes[before[0], *now].append(item.pk)
    for (votes_before, votes, sure), items in changes.items():
        for batch in batched(items, 2000):
            # A photo that got a vote meanwhile is left for the next weighing.
            Label.objects.filter(pk__in=batch, votes=votes_before).update(votes=votes, settled=sure)
    return results
