"""Raters tick the photos of a run that belong to its category, until each one is settled."""

from math import ceil
from typing import Any

from django.db.models import QuerySet

from evaluation.datasets import formats, samples
from evaluation.kinds.base import GridKind
from evaluation.kinds.cleanup import decisions
from evaluation.kinds.cleanup import pages as dealing
from evaluation.kinds.cleanup.forms import CleanupForm
from evaluation.kinds.grid import labels, vote_tables
from evaluation.models import Assignment, Rater, Study, Task
from evaluation.results import Output, Results
from evaluation.stats.consensus import LEAST_VOTES
from evaluation.studies.snapshot import freeze_arms
from pipeline.models import Layout, Photo, Run
from pipeline.tables.boxes import EDGES


class Cleanup(GridKind):
    name = "cleanup"
    title = "Clean up a dataset"
    summary = "Raters tick the photos of a run that belong, and you download those as a dataset."
    form = CleanupForm
    defaults = {"quota": 9}
    quota_label = "Most votes a photo"
    page_size = dealing.PAGE_SIZE
    on_demand = True
    instructions = "Click on every photo that shows the category “{category}”, and on no other."
    results_url = "evaluation:labels"

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        study.options["consensus"] = choices["consensus"]
        freeze_arms(study, choices, photos_of)
        predicted = {
            (run.category.name, image): box
            for runs in reversed(choices["arms"].values())
            for run in runs
            for image, *box in taken(run, choices).values_list("photo__image", *EDGES)
            if None not in box
        }
        dealing.add_labels(study, predicted)

    def copy(self, original: Study, study: Study) -> None:
        rows = original.labels.values_list("category__name", "item__image", "predicted")
        dealing.add_labels(study, {(name, image): box for name, image, box in rows})

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        sizes = [
            len(set().union(*(taken(run, choices).values_list("photo__image") for run in runs)))
            for runs in zip(*choices["arms"].values(), strict=True)
        ]
        least, pages = min(LEAST_VOTES, study.quota), sum(ceil(n / self.page_size) for n in sizes)
        return (
            f"{sum(sizes):,} photos. Each gets {least} votes, and up to {study.quota} while "
            f"in doubt: about {least * pages:,} to {study.quota * pages:,} pages in all."
        )

    def make_task(self, rater: Rater) -> Task | None:
        study = rater.study
        task = dealing.next_page(study, rater)
        if not task and study.labels.filter(weighed=False).exists():
            dealing.weigh_soon(study)
        return task

    def has_work(self, study: Study, rater: Rater | None = None) -> bool:
        return dealing.next_page(study, rater) is not None

    def after_answer(self, assignment: Assignment) -> None:
        dealing.count_votes(assignment)

    def recount(self, study: Study, tasks: list[int]) -> None:
        dealing.weigh_soon(study)

    def outputs(self) -> list[Output]:
        tables = [decisions.LABELS, labels.ACCURACY, vote_tables.VOTES, vote_tables.CROWDKIT]
        return [*tables, *formats.downloads(samples.accepted, self.describe)]

    def describe(self, results: Results) -> str:
        return decisions.describe(results, decisions.verdicts(results))


def photos_of(run: Run, choices: dict[str, Any]) -> list[Photo]:
    return [layout.photo for layout in taken(run, choices).select_related("photo")]


def taken(run: Run, choices: dict[str, Any]) -> QuerySet[Layout]:
    layouts = run.layouts.order_by("rank")
    if choices["take"] == "clusters" and run.clusters.filter(size__gt=1).exists():
        layouts = layouts.filter(cluster__rank__isnull=False)
    return layouts[: choices["photos"]]
