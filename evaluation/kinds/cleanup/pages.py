"""Which photos a clean-up shows next. Votes go to those that are still in doubt."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.kinds.grid.labels import consensus_of
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Assignment, Item, Label, Rater, Study, Task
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
    columns = ("item_id", "study_id", "category_id", "turn", "predicted")
    for batch in batched(enumerate(rows), 2000):
        values = [
            (item, study.pk, category, turn, json.dumps(predicted.get((name, image))))
            for turn, (item, category, name, image) in batch
        ]
        with transaction.atomic():
            unvoted = [(*row, 0, True, False) for row in values]
            insert(Label, (*columns, "votes", "weighed", "settled"), unvoted)


def in_doubt(study: Study) -> QuerySet[Label]:
    labels = Label.objects.filter(settled=False, votes__lt=study.quota, ruling=None)
    labels = labels.filter(item__withdrawn=False, item__image__isnull=False)
    labels = labels.filter(item__known__isnull=True)
    return labels.order_by("votes", "turn")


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


def next_page(study: Study, rater: Rater | None) -> Task | None:
    """An unsaved page of one category for this rater, or for a newcomer."""
    seen = set(shown_in(rater.assignments.all())) if rater else set()
    out = shown_in(study.assignments.filter(expires__gte=timezone.now()))
    if not (best := offers(study, in_doubt(study).filter(study=study), seen, out)):
        return None
    category = best[0].category
    doubtful = offers(study, in_doubt(study).filter(category=category), seen, out)
    known = Item.objects.filter(category=category, known__isnull=False, withdrawn=False)
    checks = [
        item for item in known.exclude(image=None).values_list("pk", flat=True) if item not in seen
    ]
    items = [offer.item for offer in doubtful] + checks[:KNOWN_A_PAGE]
    return Task(study=study, category_id=category, items=items, quota=1)


def count_votes(assignment: Assignment) -> None:
    study = assignment.rater.study
    if not assignment.rater.excluded:
        answers = zip(assignment.order, assignment.answer or [], strict=True)
        voted = [item for item, vote in answers if vote is not None]
        Label.objects.filter(pk__in=voted).update(votes=F("votes") + 1, weighed=False)
        if WEIGH_EVERY * study.labels.filter(weighed=False).count() >= study.labels.count():
            weigh_soon(study)


def weigh_soon(study: Study) -> None:
    """After the commit, so that it neither holds up other raters nor can lose an answer."""
    transaction.on_commit(partial(weigh, study), robust=True)


def weigh(study: Study) -> None:
    """Settle the photos that the votes have made sure, and reopen those that no longer are."""
    study.labels.filter(weighed=False).update(weighed=True)
    stored = {pk: rest for pk, *rest in study.labels.values_list("pk", "votes", "settled")}
    results = GridResults(Study.every.get(pk=study.pk))
    settled = consensus_of(results).settled(results.study.quota).tolist()
    changes = defaultdict(list)
    for item, *now in zip(results.items, results.clicks.shown.tolist(), settled, strict=True):
        if (before := stored.get(item.pk, now)) != now:
            changes[before[0], *now].append(item.pk)
    for (votes_before, votes, sure), items in changes.items():
        for batch in batched(items, 2000):
            # A photo that got a vote meanwhile is left for the next weighing.
            Label.objects.filter(pk__in=batch, votes=votes_before).update(votes=votes, settled=sure)
