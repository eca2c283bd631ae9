from math import ceil
from typing import Any

from django.db.models import Q
from django.http import HttpRequest

from evaluation.kinds import Kind
from evaluation.kinds.cleanup import pages
from evaluation.kinds.cleanup.forms import PoolChoices
from evaluation.kinds.cleanup.kind import Cleanup
from evaluation.kinds.cleanup.pool import (
    copying,
    dealing,
    description,
    features,
    learning,
    outputs,
    preparing,
    steps,
    views,
)
from evaluation.kinds.cleanup.pool.results import PoolResults
from evaluation.kinds.cleanup.pool.simulation import GuessedTicks
from evaluation.kinds.cleanup.pool.standing import preparation, standings, verdicts
from evaluation.kinds.grid.results import GridResults
from evaluation.languages.texts import english
from evaluation.languages.texts.grid import SUGGESTIONS
from evaluation.models import Assignment, Item, Label, Rater, Study, Task
from evaluation.models.pools import WHOLE_POOL, takes_pools
from evaluation.results import Output
from evaluation.stats.consensus import LEAST_VOTES
from pipeline.errors import UserError
from pipeline.models import Job
from pipeline.wording import counted

USUAL_PAGES = 20  # what a pool takes of one rater; it sizes paid places


class PoolCleanup(Cleanup):
    """What `kind_of` gives for a clean-up that takes whole pools."""

    results_template = "evaluation/kinds/cleanup/pool/results.html"
    simulation = GuessedTicks
    learns = True
    # Some arrive ticked, and a click would untick them.
    instructions = english("pool_instructions")

    def texts(self, study: Study) -> list[str]:
        return [*super().texts(study), *SUGGESTIONS]

    def after_creation(self, study: Study) -> None:
        preparing.launch_preparing(study, study.options["download"])

    def preparation(self, study: Study) -> Job | None:
        return preparation(study)

    def make_task(self, study: Study, rater: Rater | None) -> Task | None:
        return dealing.next_page(study, rater)

    def after_task(self, task: Task) -> None:
        dealing.add_labels(task.study, ((item, task.category_id) for item in task.items))

    def seconds_a_page(self, study: Study) -> float:
        return self.page_size * self.seconds_per_photo

    def most_pages(self, study: Study) -> int:
        sizes = study.pools.values_list("size", flat=True)
        return sum(min(ceil(size / self.page_size), USUAL_PAGES) for size in sizes)

    def raters_wanted(self, study: Study, pages_each: int) -> int:
        """Only the audit knows how many it will take, so they come a few at a time."""
        begun = pages.in_doubt(study).filter(study=study, votes__gt=0).exists()
        if study.pools.filter(wants_more=True).exists():
            return min(study.quota, LEAST_VOTES)
        return int(begun or dealing.next_page(study, None) is not None)

    def out_of_tasks(self, study: Study) -> None:
        """The learning job weighs the votes."""

    def after_answer(self, assignment: Assignment) -> None:
        if assignment.holding:
            pages.add_votes(assignment)
            learning.learn_soon(assignment.rater.study, assignment.task.category_id)

    def recount(self, study: Study, tasks: list[int]) -> None:
        learning.learn_soon(study)

    def withdraw(self, item: Item) -> None:
        dealing.add_labels(item.category.study, [(item.pk, item.category_id)])
        learning.learn_soon(item.category.study, item.category_id)

    put_back = withdraw

    def erase(self, item: Item) -> None:
        features.erase_features(item)
        self.withdraw(item)

    def after_opening_or_closing(self, study: Study) -> None:
        if not study.assignments.exists():
            add_marked(study)
        learning.forget_ending(study)
        learning.learn_soon(study)

    def catch_up(self, study: Study) -> None:
        steps.catch_up(study)

    def is_complete(self, study: Study) -> bool:
        return all(one.is_over for one in standings(study))

    def standing(self, study: Study) -> list[str]:
        learning.bring_up_to_date(study)
        return verdicts(study)

    def copy(self, original: Study, study: Study) -> None:
        if original.pools.filter(prepared=False).exists():
            raise UserError(f"“{original}” is not prepared yet; see its Results page.")
        study.options.pop(learning.ENDED, None)
        copying.copy_pools(original, study, study.options["seed"])
        add_marked(study)
        steps.catch_up(study)

    def discard(self, study: Study) -> None:
        keys = set(study.pools.values_list("features", flat=True))
        Label.objects.filter(study=study).delete()
        study.pools.all().delete()
        copying.delete_items(study)
        features.free_unused(keys)

    def results(self, study: Study, *, everyone: bool = False) -> GridResults:
        return PoolResults(study, everyone=everyone)

    def results_context(self, request: HttpRequest, results: GridResults) -> dict[str, Any]:
        return views.results_context(request, results)

    def outputs(self) -> list[Output]:
        return [*super().outputs(), outputs.AUDIT, outputs.CHART]

    def describe(self, results: GridResults) -> str:
        return description.describe(results)


def add_marked(study: Study) -> None:
    marked = study.items.filter(Q(known__isnull=False) | Q(withdrawn=True))
    dealing.add_labels(study, marked.values_list("pk", "category"))


class AnyCleanup(Cleanup):
    """The kind as it is offered. A study of it is a `PoolCleanup` if it takes whole pools."""

    urls = [*Cleanup.urls, *views.urlpatterns]

    def for_study(self, study: Study) -> Kind[Any, Any, Any]:
        return POOL_CLEANUP if takes_pools(study) else self

    def choices(self, cleaned: dict[str, Any]) -> Any:
        return cleaned["pools"] if cleaned["take"] == WHOLE_POOL else super().choices(cleaned)

    def fill(self, study: Study, choices: Any) -> None:
        if not isinstance(choices, PoolChoices):
            return super().fill(study, choices)
        study.options |= choices.options()
        if study.instructions.strip() == self.instructions:
            study.instructions = POOL_CLEANUP.instructions
        for category in choices.categories:
            copying.add_pool(study, category)
        return None

    def estimate(self, study: Study, choices: Any) -> str:
        if not isinstance(choices, PoolChoices):
            return super().estimate(study, choices)
        photos = counted(sum(category.pool_size for category in choices.categories), "photo")
        if not choices.download and (size := preparing.download_needed(choices.categories)):
            return f"{photos}, all by eye, unless you let the model download its {size}."
        return (
            f"{photos}. Raters see only as many as it takes to prove the targets: "
            "often some hundreds a category, and more where few belong."
        )


POOL_CLEANUP = PoolCleanup()
