"""Raters draw one rectangle on a photo: round its main object, or round its sky."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import QueryDict

from evaluation.datasets import formats, samples
from evaluation.kinds.base import Kind
from evaluation.kinds.boxes import consensus
from evaluation.kinds.boxes import tables as box_tables
from evaluation.kinds.cleanup.forms import BoxesForm
from evaluation.models import Assignment, Outline, Study
from evaluation.results import Output, Results
from evaluation.studies.snapshot import freeze_category, freeze_photos
from pipeline.errors import UserError
from pipeline.models import Box, Category, Image, Photo

SKY = (
    "Draw one rectangle inside the sky: as large as you can, with as little else in it as you "
    "can. If the photo shows no sky, say so."
)
WHOLE_PHOTO = 0.97


class Boxes(Kind):
    name = "boxes"
    title = "Draw boxes"
    summary = "Raters draw a rectangle round each photo's main object, for retraining or a dataset."
    form = BoxesForm
    defaults = {"quota": 3, "least_seconds": 1}
    quota_label = "Raters per photo"
    template = "evaluation/kinds/boxes/task.html"
    page_size = 1
    seconds_per_photo = 8.0
    instructions = (
        "Draw one rectangle round the photo's main “{category}”, as tightly as you can while "
        "keeping all of it inside. If there is no clear one, say so."
    )
    results_url = "evaluation:boxes"

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        study.options["subject"] = choices["subject"]
        if choices["subject"] == Box.Subject.SKY and study.instructions == self.instructions:
            study.instructions = SKY
        for category, photos in chosen(choices):
            freeze_photos(freeze_category(study, category), photos)
        if not study.categories.exists():
            raise UserError(
                "That leaves no photo to draw on; choose other categories, include photos that "
                "are done already, or wait for the clean-up to accept some."
            )

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        photos = sum(len(photos) for _, photos in chosen(choices))
        minutes = photos * study.quota * self.seconds_per_photo / 60
        return (
            f"{photos:,} photos, one a page, each for {study.quota} raters: about "
            f"{minutes:,.0f} minutes of work in all."
        )

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        return {
            "image": image_of(assignment),
            "box": posted.get("box", ""),
            "none": "none" in posted,
        }

    def read_answer(self, posted: QueryDict, count: int) -> list[Any]:
        return [None if "unseen" in posted else consensus.read_box(posted)]

    def is_uniform(self, answer: list[Any]) -> bool:
        x0, y0, x1, y1 = answer[0] or (0, 0, 0, 0)
        return (x1 - x0) * (y1 - y0) >= WHOLE_PHOTO

    def after_answer(self, assignment: Assignment) -> None:
        study = assignment.rater.study
        if assignment.answer == [None] and image_of(assignment):  # another rater must see it
            study.tasks.filter(pk=assignment.task_id, quota__lt=2 * study.quota).update(
                quota=F("quota") + 1
            )
        consensus.settle(study, assignment.order, study.answers().filter(task=assignment.task_id))

    def recount(self, study: Study, tasks: list[int]) -> None:
        transaction.on_commit(partial(consensus.settle_tasks, study, tasks), robust=True)

    def outputs(self) -> list[Output]:
        tables = [box_tables.BOXES, box_tables.DRAWINGS, box_tables.ACCURACY]
        return [*tables, *formats.downloads(samples.boxed, self.describe)]

    def describe(self, results: Results) -> str:
        return box_tables.describe(results)


def image_of(assignment: Assignment) -> Image | None:
    """None once the photo has been erased."""
    return Image.objects.filter(items__in=assignment.order).first()


def chosen(choices: dict[str, Any]) -> Iterator[tuple[Category, list[Photo]]]:
    """Each category's photos to draw on, if it has any. Hashes put them in a random order."""
    subject, cleanup = choices["subject"], choices["accepted_in"]
    accepted = cleanup and {
        (one.shot.category, one.shot.image) for one in samples.accepted(Results(cleanup))
    }
    for category in choices["categories"]:
        pool = category.pool().filter(image__fault="").order_by("image__sha256")
        if not choices["again"]:
            empty = Outline.objects.filter(
                subject=subject, state=Outline.State.EMPTY, item__category__name=category.name
            )
            pool = pool.exclude(image__in=Box.objects.filter(subject=subject).values("image"))
            pool = pool.exclude(image__in=empty.exclude(item__image=None).values("item__image"))
        if cleanup:
            pool = [photo for photo in pool if (category.name, photo.image_id) in accepted]
        if photos := list(pool[: choices["photos"]]):
            yield category, photos
