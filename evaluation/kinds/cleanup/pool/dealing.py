"""Which of a pool's photos go on the next page. It never waits for the model."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.db.models import Q, QuerySet

from evaluation.kinds.cleanup.pages import KNOWN_A_PAGE, PAGE_SIZE, insert_labels, shown_in
from evaluation.models import Item, Label, Pool, Rater, Study, Task
from evaluation.stats.consensus import LEAST_VOTES
from pipeline.storage.bulk import batched

IDS_AT_ONCE = 200
TRIES = 2  # a photo that failed to load is sent to its rater once more


def add_labels(study: Study, items: Iterable[tuple[int, int]]) -> None:
    """Give these items, each with its category, the rows that count their votes."""
    insert_labels(study, ((*item, 0, None) for item in items))


def seen_by(rater: Rater) -> set[int]:
    seen, missed = set(), Counter[int]()
    for order, answer in rater.assignments.values_list("order", "answer"):
        for item, vote in zip(order, answer or order, strict=False):
            if vote is None:
                missed[item] += 1
            else:
                seen.add(item)
    return seen | {item for item, times in missed.items() if times >= TRIES}


class Dealer:
    """The photos of one pool that a rater could be given."""

    def __init__(self, study: Study, pool: Pool, seen: set[int], out: Counter[int]) -> None:
        self.study, self.pool, self.seen, self.out = study, pool, seen, out
        self.items = Item.objects.filter(category=pool.pk)
        self.shown = Item.objects.filter(withdrawn=False, image__fault="")

    def wanted(self) -> list[int]:
        """Photos that have been begun come first, so that the model gets settled labels."""
        labels = Label.objects.filter(category=self.pool.pk, settled=False)
        begun = labels.filter(votes__range=(1, self.study.quota - 1)).order_by("-votes", "pk")
        ids = chain(begun.values_list("pk", flat=True), self.pool.recheck, self.out)
        return self.page_of(chain(ids, self.pool.queue))

    def spare(self) -> list[int]:
        """Photos at random, for when the model is absent, or has not yet caught up."""
        ids = self.items.order_by("pk").values_list("pk", flat=True)
        span = range(ids.first() or 0, (ids.last() or 0) + 1)
        rng = random.Random(f"{self.pool.seed} {len(self.seen)} {len(self.out)}")
        drawn = rng.sample(span, min(len(span), 5 * IDS_AT_ONCE))
        return self.page_of(chain(drawn, lazily(ids.filter(Q(label=None) | Q(label__votes=0)))))

    def page_of(self, ids: Iterable[int]) -> list[int]:
        return list(islice(self.with_room(ids), PAGE_SIZE))

    def with_room(self, ids: Iterable[int]) -> Iterator[int]:
        """Those of these photos that need a vote which nobody is casting."""
        quota, recheck, tried = self.study.quota, set(self.pool.recheck), set()
        undecided = self.shown.filter(known__isnull=True, label__ruling=None).order_by()
        columns = ("pk", "category", "label__votes", "label__settled", "label__weighed")
        for batch in batched((item for item in ids if item not in self.seen), IDS_AT_ONCE):
            rows = {pk: rest for pk, *rest in undecided.filter(pk__in=batch).values_list(*columns)}
            for item in batch:
                if item in tried or item not in rows or rows[item][0] != self.pool.pk:
                    continue
                tried.add(item)
                _, votes, settled, weighed = rows[item]
                in_doubt = bool(weighed) and (not settled or item in recheck)
                needed = min(quota, max(LEAST_VOTES, (votes or 0) + in_doubt))
                if (votes or 0) + self.out[item] < needed:
                    yield item

    def unseen(self, items: QuerySet[Item], count: int, besides: Iterable[int] = ()) -> list[int]:
        ids, skipped = lazily(items.values_list("pk", flat=True)), self.seen.union(besides)
        return list(islice((item for item in ids if item not in skipped), count))

    def task(self, items: list[int], is_paid: bool) -> Task | None:
        if is_paid:  # for whole pages, whether or not the study still needs them
            others = self.shown.filter(category=self.pool.pk, known__isnull=True)
            items = items + self.unseen(others, PAGE_SIZE - len(items), items)
        if not items:
            return None
        suggested = sorted(set(items) & set(self.pool.suggested))
        known = self.shown.filter(label__category=self.pool.pk, known__isnull=False)
        items = items + self.unseen(known.order_by(), KNOWN_A_PAGE)
        return Task(
            study=self.study, category_id=self.pool.pk, items=items, suggested=suggested, quota=1
        )


def lazily(ids: QuerySet[Item, int]) -> Iterator[int]:
    """In order, and only as far as they are wanted."""
    last = 0
    while batch := list(ids.filter(pk__gt=last).order_by("pk")[: 5 * IDS_AT_ONCE]):
        yield from batch
        last = batch[-1]


def next_page(study: Study, rater: Rater | None) -> Task | None:
    """An unsaved page for this rater, or for a newcomer, of the pool that has had the fewest."""
    seen, out = seen_by(rater) if rater else set(), shown_in(study.pages_in_hand())
    pools = list(study.pools.defer("state", "looked"))
    if len(pools) > 1:
        pages = Counter(study.tasks.values_list("category", flat=True))
        pools.sort(key=lambda pool: pages[pool.pk])
    dealers = [Dealer(study, pool, seen, out) for pool in pools]
    is_paid = bool(rater and rater.pages_due)
    offers = chain(
        ((dealer, dealer.wanted()) for dealer in dealers),
        ((dealer, dealer.spare()) for dealer in dealers if dealer.pool.wants_more or is_paid),
    )
    for dealer, items in offers:
        if items:
            return dealer.task(items, is_paid)
    return next(filter(None, (dealer.task([], is_paid) for dealer in dealers)), None)
