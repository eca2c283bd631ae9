from math import ceil
from typing import Any

from django.http import HttpRequest

from evaluation.datasets.formats import downloads
from evaluation.kinds.cleanup import dataset, decisions, pages, views
from evaluation.kinds.cleanup.forms import CleanupChoices, CleanupForm
from evaluation.kinds.grid import labels, vote_tables
from evaluation.kinds.grid.kind import GridKind
from evaluation.kinds.grid.results import GridResults
from evaluation.languages.texts import english
from evaluation.models import Assignment, Rater, Study, Task
from evaluation.results import Output
from evaluation.stats.consensus import LEAST_VOTES
from evaluation.studies.arms import ArmPhotos
from evaluation.studies.snapshot import copy_arms
from pipeline.tables.boxes import EDGES


class Cleanup(GridKind[CleanupChoices]):
    name = "cleanup"
    title = "Clean up a dataset"
    summary = "Raters tick what belongs in a run or a whole pool, and you download the dataset."
    form = CleanupForm
    defaults = {"quota": 9}
    quota_label = "Most votes a photo"
    page_size = pages.PAGE_SIZE
    on_demand = True
    is_labelling = True
    template = "evaluation/kinds/cleanup/task.html"
    instructions = english("cleanup_instructions")
    results_template = "evaluation/kinds/cleanup/results.html"
    urls = views.urlpatterns

    def choices(self, cleaned: dict[str, Any]) -> CleanupChoices:
        return CleanupChoices(
            cleaned["arms"], cleaned["take"], cleaned["photos"], cleaned["consensus"]
        )

    def fill(self, study: Study, choices: CleanupChoices) -> None:
        study.options["consensus"] = choices.consensus
        copy_arms(study, ArmPhotos(choices.arms, choices.photos_of))
        predicted = {
            (run.category.name, image): box
            for runs in reversed(list(choices.arms.runs.values()))  # so that the first arm's wins
            for run in runs
            for image, *box in choices.taken(run).values_list("photo__image", *EDGES)
            if None not in box
        }
        pages.add_labels(study, predicted)

    def copy(self, original: Study, study: Study) -> None:
        rows = original.labels.values_list("category__name", "item__image", "predicted")
        pages.add_labels(study, {(name, image): box for name, image, box in rows})

    def estimate(self, study: Study, choices: CleanupChoices) -> str:
        sizes = [
            len(set().union(*(choices.taken(run).values_list("photo__image") for run in runs)))
            for runs in zip(*choices.arms.runs.values(), strict=True)
        ]
        least, a_round = min(LEAST_VOTES, study.quota), sum(ceil(n / self.page_size) for n in sizes)
        return (
            f"{sum(sizes):,} photos. Each gets {least} votes, and up to {study.quota} while "
            f"in doubt: about {least * a_round:,} to {study.quota * a_round:,} pages in all."
        )

    def make_task(self, study: Study, rater: Rater | None) -> Task | None:
        return pages.next_page(study, rater)

    def most_pages(self, study: Study) -> int:
        return pages.most_pages(study)

    def raters_wanted(self, study: Study, pages_each: int) -> int:
        return pages.raters_wanted(study, pages_each)

    def out_of_tasks(self, study: Study) -> None:
        if study.labels.filter(weighed=False).exists():
            pages.weigh_soon(study)

    def after_answer(self, assignment: Assignment) -> None:
        pages.count_votes(assignment)

    def recount(self, study: Study, tasks: list[int]) -> None:
        pages.weigh_soon(study)

    def results_context(self, request: HttpRequest, results: GridResults) -> dict[str, Any]:
        return views.results_context(request, results)

    def outputs(self) -> list[Output]:
        tables = [decisions.LABELS, labels.ACCURACY, vote_tables.VOTES, vote_tables.CROWDKIT]
        return [*tables, *downloads(dataset.accepted, self.describe)]

    def describe(self, results: GridResults) -> str:
        return decisions.describe(results, decisions.decisions(results))
