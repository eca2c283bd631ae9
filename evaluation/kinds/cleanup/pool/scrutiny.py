"""How closely people looked at a pool's accepted photos. No audit can tell: it takes their word."""

from dataclasses import dataclass

from django.db.models import Q

from evaluation.kinds.cleanup.guesses import stored_guesses
from evaluation.models import Pool, Study


@dataclass(frozen=True)
class Scrutiny:
    """An admin's ruling on a photo clears it of all this."""

    raters: int
    unseen: int  # accepted photos that nobody saw
    left_ticked: int  # accepted photos that arrived ticked, and that a rater left so
    untouched_pages: list[int]  # the ids of those sent as they arrived, with some of these on them
    unchecked: set[int]  # the ids of those photos


def scrutiny_of(study: Study, pool: Pool) -> Scrutiny:
    guesses = stored_guesses(pool=pool)
    ruled = study.labels.filter(Q(ruling__isnull=False) | Q(item__known__isnull=False))
    accepted = set(guesses["item"][guesses["label"]].tolist())
    accepted -= set(ruled.values_list("pk", flat=True))
    raters, seen, left, unchecked, untouched = set(), set[int](), set[int](), set[int](), []
    pages = study.answers().filter(task__category=pool.pk).order_by("pk")
    columns = ("pk", "rater", "order", "answer", "task__suggested")
    for page, rater, order, answer, suggested in pages.values_list(*columns).iterator(500):
        votes = {item: vote for item, vote in zip(order, answer, strict=False) if vote is not None}
        ticked = {item for item, vote in votes.items() if vote}
        arrived = votes.keys() & (suggested or ())
        raters.add(rater)
        seen.update(votes)
        left |= (kept := ticked & arrived & accepted)
        if kept and ticked == arrived:
            untouched.append(page)
            unchecked |= kept
    return Scrutiny(len(raters), len(accepted - seen), len(left), untouched, unchecked)
