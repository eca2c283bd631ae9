"""Rehearse a study with simulated raters, in a copy that no person can join."""

from collections.abc import Callable
from datetime import timedelta
from itertools import count
from math import ceil
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet
from django.utils import timezone

from evaluation.crowd import assignments
from evaluation.kinds import kind_of
from evaluation.kinds.base import GridKind
from evaluation.models import Assignment, Entry, Study
from evaluation.models.studies import new_token
from evaluation.studies import lifecycle
from evaluation.studies.saving import making, save_all
from evaluation.studies.snapshot import unused_name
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
    study = Study.objects.get(pk=original.pk)
    names = set(Study.objects.values_list("name", flat=True))
    study.pk, study.code, study.simulated = None, new_token(), True
    study.name = unused_name(f"{original.name[:180]} (simulated)", names)
    study.status, study.opened, study.closed = Study.Status.CLOSED, timezone.now(), timezone.now()
    with making(study):
        copy_material(original, study)
        study.status = Study.Status.OPEN  # for this process only
        Crowd(study, lead / 100, seed).fill(on_page)
    study.log(
        f"Simulated raters answered a copy of “{original}”, with an invented lead of {lead} points."
    )
    return study


def copy_material(original: Study, study: Study) -> None:
    categories = duplicate(original.categories.all(), study_id={original.pk: study.pk})
    arms = duplicate(original.arms.all(), study_id={original.pk: study.pk})
    items = duplicate(original.items, category_id=categories)
    duplicate(Entry.objects.filter(arm__study=original), arm_id=arms, item_id=items)
    kind_of(study).copy(original, study)
    lifecycle.plan_tasks(study)


def duplicate(rows: QuerySet[Any], **parents: dict[int, int]) -> dict[int, int]:
    """Copy rows under their parents' copies, and map each old id to the new."""
    copies = {row.pk: row for row in rows}
    for row in copies.values():
        row.pk = None
        for field, moved in parents.items():
            setattr(row, field, moved[getattr(row, field)])
    return dict(zip(copies, save_all(copies.values()), strict=True))


class Crowd:
    """A rater's tick on a photo follows from the seed alone, whichever page it comes on."""

    def __init__(self, study: Study, lead: float, seed: int) -> None:
        self.study, self.seed = study, seed
        known = dict(study.items.values_list("pk", "known"))
        self.place = {item: at for at, item in enumerate(known)}
        favoured = set(Entry.objects.filter(arm=study.arms.first()).values_list("item", flat=True))
        invented = np.random.default_rng(seed).beta(0.5, 0.5, len(known)) * (1 - lead)
        # The chance that an ordinary rater ticks each item.
        self.appeal = np.array(
            [
                appeal + lead * (item in favoured) if answer is None else 0.05 + 0.9 * answer
                for (item, answer), appeal in zip(known.items(), invented, strict=True)
            ]
        )

    def fill(self, on_page: Callable[[], object]) -> None:
        raters = self.study.raters
        for number in count(1):
            rater = raters.create(pseudonym=f"simulated-{number:03}", consented=timezone.now())
            if not (first := assignments.resume(rater)):
                rater.delete()
                return
            self.work(first, number, on_page)
            if number >= CARELESS_EVERY and raters.filter(excluded=True).count() > 0.8 * number:
                self.study.log("Stopped early, because the rules exclude nearly every rater.")
                return

    def work(self, page: Assignment | None, number: int, on_page: Callable[[], object]) -> None:
        """Do every page that the rater of this number is given."""
        rng, careless = np.random.default_rng([self.seed, number]), number % CARELESS_EVERY == 0
        ticks = (rng.random(len(self.appeal)) < self.appeal + rng.normal(0, 0.05)) | careless
        pace = kind_of(self.study).seconds_per_photo * (0.1 if careless else 1)
        while page:
            seconds = pace * len(page.order) * rng.lognormal(0, 0.3)
            page.claimed = timezone.now() - timedelta(seconds=seconds)
            answer = [int(ticks[self.place[item]]) for item in page.order]
            page = assignments.submit(page, answer, "" if careless else page.asked)
            on_page()
