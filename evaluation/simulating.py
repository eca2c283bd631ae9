"""Rehearse a study with simulated raters, in a copy that no person can join."""

import random
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from math import ceil
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from evaluation import assigning, running
from evaluation.freezing import unused_name
from evaluation.kinds import kind_of
from evaluation.kinds.base import GridKind
from evaluation.models import Assignment, Entry, Rater, Study
from evaluation.models.studies import new_token
from evaluation.saving import making, save_all
from pipeline.errors import UserError

CARELESS_EVERY = 10  # one rater in so many rushes and ticks everything, so that flags show
MOST_LEAD = 30


def can_simulate(study: Study) -> bool:
    return isinstance(kind_of(study), GridKind) and not (study.imported or study.simulated)


def most_pages(study: Study) -> int:
    """How many pages a rehearsal takes, if every photo gets all its votes."""
    size = kind_of(study).page_size
    counts = study.items.order_by().values_list("category").annotate(Count("pk"))
    return study.quota * sum(ceil(photos / size) for _, photos in counts)


def simulate(
    original: Study, lead: int = 0, seed: int = 0, on_page: Callable[[], object] = lambda: None
) -> Study:
    """Fill a copy of a study, through the same claims and submissions as people make.

    The raters never look at a photo. Each photo gets an invented appeal, which is `lead`
    percentage points higher for the first method's picks.
    """
    if not can_simulate(original):
        raise UserError(
            f"“{original}” is not a study in which people tick photos; rehearse one that is."
        )
    if not 0 <= lead <= MOST_LEAD:
        raise UserError(f"The lead must be between 0 and {MOST_LEAD} points.")
    rng = random.Random(seed)
    study = copy_of(original)
    appeal = invent_appeal(study, lead / 100, rng)
    study.status = Study.Status.OPEN  # for this process only: the saved copy stays closed
    for number in count(1):
        rater = study.raters.create(pseudonym=f"simulated-{number:03}", consented=timezone.now())
        careless = number % CARELESS_EVERY == 0
        if not work(rater, careless, appeal, rng, on_page):
            rater.delete()
            break
        if number >= CARELESS_EVERY and study.raters.filter(excluded=True).count() > 0.8 * number:
            study.log("Stopped early, because the rules exclude nearly every rater.")
            break
    study.refresh_from_db()
    text = (
        f"Simulated raters answered a copy of “{original}”, with an invented lead of {lead} points."
    )
    study.log(text)
    return study


def copy_of(original: Study) -> Study:
    study = Study.objects.get(pk=original.pk)
    names = set(Study.objects.values_list("name", flat=True))
    study.pk, study.code, study.simulated = None, new_token(), True
    study.name = unused_name(f"{original.name[:180]} (simulated)", names)
    study.status, study.opened, study.closed = Study.Status.CLOSED, timezone.now(), timezone.now()
    with making(study):
        categories = duplicate(original.categories.all(), study_id={original.pk: study.pk})
        arms = duplicate(original.arms.all(), study_id={original.pk: study.pk})
        items = duplicate(original.items, category_id=categories)
        duplicate(Entry.objects.filter(arm__study=original), arm_id=arms, item_id=items)
        kind_of(study).copy(original, study)
        running.plan_tasks(study)
    return study


def duplicate(rows: QuerySet[Any], **parents: dict[int, int]) -> dict[int, int]:
    """Copy rows under their parents' copies, and map each old id to the new."""
    copies = {row.pk: row for row in rows}
    for row in copies.values():
        row.pk = None
        for field, moved in parents.items():
            setattr(row, field, moved[getattr(row, field)])
    return dict(zip(copies, save_all(copies.values()), strict=True))


def invent_appeal(study: Study, lead: float, rng: random.Random) -> dict[int, float]:
    """The chance that an ordinary rater ticks each item."""
    favoured = set(Entry.objects.filter(arm=study.arms.first()).values_list("item", flat=True))
    appeal = {}
    for pk, known in study.items.values_list("pk", "known"):
        invented = rng.betavariate(0.5, 0.5) * (1 - lead) + lead * (pk in favoured)
        appeal[pk] = invented if known is None else 0.05 + 0.9 * known
    return appeal


def work(
    rater: Rater,
    careless: bool,
    appeal: dict[int, float],
    rng: random.Random,
    on_page: Callable[[], object],
) -> bool:
    """Do every page that one rater is given, and say whether there was any."""
    leniency = rng.gauss(0, 0.05)
    first = assignment = assigning.resume(rater)
    while assignment:
        ticks = {item: rng.random() < appeal[item] + leniency for item in sorted(assignment.order)}
        backdate(assignment, (0.1 if careless else 1) * rng.lognormvariate(0, 0.3))
        answer = [int(careless or ticks[item]) for item in assignment.order]
        assignment = assigning.submit(assignment, answer, "" if careless else assignment.asked)
        on_page()
    return first is not None


def backdate(assignment: Assignment, pace: float) -> None:
    usual = kind_of(assignment.rater.study).seconds_per_photo * len(assignment.order)
    assignment.claimed = timezone.now() - timedelta(seconds=pace * usual)
