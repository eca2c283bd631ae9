"""What a kind of study supplies. Raters, links, leases, checks and receipts are common to all."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any

from django import forms
from django.http import QueryDict

from evaluation.crowd import queries, slots
from evaluation.kinds.grid import report
from evaluation.models import Assignment, Rater, Study, Task
from evaluation.results import Output, Results
from pipeline.errors import UserError


class NothingTicked(UserError):
    """An empty answer might be a slip, so the rater is asked to confirm it."""


@dataclass(frozen=True)
class Drawing:
    """A built-in picture of a house, for the instructions or the practice page."""

    name: str  # of a file in static/iconic/drawings/, without ".svg"
    good: bool
    caption: str


class Kind:
    name: str
    title: str
    summary: str  # one sentence, for the admin who chooses a kind
    # Chooses the study's material. `?run=` on the new-study page arrives as `initial["run"]`.
    form: type[forms.Form]
    defaults: dict[str, Any] = {}  # values of Study fields, where the model's do not suit
    quota_label = "Raters per page"
    instructions: str  # "{category}" stands for its name, and "- " starts a list item
    template: str  # extends evaluation/rater/task.html
    page_size: int  # most photos on a page
    seconds_per_photo = 1.0  # what a careful rater takes
    examples: tuple[Drawing, ...] = ()
    practice: tuple[Drawing, ...] = ()  # without any, the kind offers no practice page
    on_demand = False  # tasks come from `make_task`, one at a time, instead of from `plan`
    results_url = "evaluation:results"  # a URL name that takes the study's id

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        """Freeze a new study's categories, arms and items, from the form's cleaned data.

        Changes to `study.options` are saved afterwards. A UserError leaves no study behind.
        """
        raise NotImplementedError

    def copy(self, original: Study, study: Study) -> None:
        """Give a rehearsal's copy what `fill` made besides categories, arms and items."""

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        """Say what an unsaved study would take, as a line under the form."""
        return ""

    def plan(self, study: Study) -> Iterator[Task]:
        """Deal each category's items over even, unsaved tasks at random, so none is one arm's."""
        items = study.items.filter(withdrawn=False).exclude(image=None)
        rows = items.order_by("category", "pk").values_list("category", "pk")
        for category, group in groupby(rows, itemgetter(0)):
            ids = [pk for _, pk in group]
            random.shuffle(ids)
            pages = ceil(len(ids) / self.page_size)
            for page in range(pages):
                yield Task(
                    study=study, category_id=category, items=ids[page::pages], quota=study.quota
                )

    def make_task(self, rater: Rater) -> Task | None:
        """Give an unsaved task for this rater alone, or None if nothing is left for them.

        Called inside the claim's transaction, for kinds that are `on_demand`.
        """
        raise NotImplementedError

    def has_work(self, study: Study, rater: Rater | None = None) -> bool:
        """Whether a claim by this rater, or by a newcomer, would get a page. It changes nothing."""
        lapsed = slots.overdue(study)
        if rater:
            lapsed = lapsed.exclude(task__assignments__rater=rater)
        return bool(queries.offers(study, rater, 1)) or lapsed.exists()

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        """More for the task's template. `posted` is a refused answer, or else empty."""
        return {}

    def read_answer(self, posted: QueryDict, count: int) -> list[Any]:
        """Give a JSON value for each of the page's photos, in order, or raise UserError."""
        raise NotImplementedError

    def is_uniform(self, answer: list[Any]) -> bool:
        """Whether this answer is one that takes no looking."""
        return False

    def after_answer(self, assignment: Assignment) -> None:
        """Called once for each answer, in its transaction, before the rater's next claim."""

    def recount(self, study: Study, tasks: list[int]) -> None:
        """Called when these tasks' rater is excluded, restored or erased, or their quota raised."""

    def outputs(self) -> list[Output]:
        """Its tables, charts and files, to be downloaded singly or together."""
        return []

    def describe(self, results: Results) -> str:
        """End the paragraph about the study: how the answers were analysed, and to what end."""
        return ""


class GridKind(Kind):
    """A page of photos, each of which is ticked or not."""

    template = "evaluation/kinds/grid/task.html"
    examples: tuple[Drawing, ...] = (
        Drawing("large", True, "A house."),
        Drawing("other", False, "Not a house."),
    )
    practice: tuple[Drawing, ...] = (
        Drawing("tree", False, "This is a tree, not a house."),
        Drawing("cottage", True, "This is a house."),
        Drawing("other", False, "This is a boat, not a house."),
        Drawing("tall", True, "This is a house."),
    )

    def read_answer(self, posted: QueryDict, count: int) -> list[Any]:
        ticked, unseen = positions(posted, "photo", count), positions(posted, "unseen", count)
        if len(unseen - ticked) == count > 1:
            raise UserError("None of the photos had loaded. Check your connection and try again.")
        if ticked and "none" in posted:
            raise UserError("You ticked some photos and also “None of these”. Untick one or other.")
        if not ticked and "none" not in posted:
            raise NothingTicked("Tick at least one photo, or “None of these”.")
        return [1 if at in ticked else None if at in unseen else 0 for at in range(1, count + 1)]

    def is_uniform(self, answer: list[Any]) -> bool:
        votes = [vote for vote in answer if vote is not None]
        return len(votes) > 1 and len(set(votes)) == 1

    def outputs(self) -> list[Output]:
        return report.OUTPUTS

    def describe(self, results: Results) -> str:
        return report.analysis(results)


def positions(posted: QueryDict, field: str, count: int) -> set[int]:
    """The positions, from 1, that a form field names."""
    values = set(posted.getlist(field))
    found = {at for at in range(1, count + 1) if str(at) in values}
    if len(found) < len(values):
        raise UserError("That answer names a photo that is not on this page. Please try again.")
    return found
