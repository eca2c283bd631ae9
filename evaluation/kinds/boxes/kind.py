from contextlib import suppress
from functools import partial
from typing import Any

from django.db import transaction
from django.http import HttpRequest, QueryDict

from evaluation.datasets.formats import downloads
from evaluation.kinds.base import Kind
from evaluation.kinds.boxes import consensus, tables, views
from evaluation.kinds.boxes.forms import BoxChoices, BoxesForm
from evaluation.kinds.boxes.rectangles import Rectangle, area, is_rectangle, read_rectangle
from evaluation.kinds.boxes.results import BoxResults
from evaluation.kinds.boxes.simulation import SimulatedBoxes
from evaluation.languages.texts import boxes, common, english
from evaluation.models import Assignment, Study
from evaluation.results import Output
from evaluation.results.loading import UnreadableAnswer
from evaluation.studies.estimate import describe_work
from evaluation.studies.snapshot import copy_category, copy_photos
from pipeline.errors import UserError
from pipeline.models import Box, Image
from pipeline.wording import counted

SKY = english("sky_instructions")
WHOLE_PHOTO, MOST_OF_PHOTO = 0.97, 0.7


class Boxes(Kind[BoxChoices, Rectangle, BoxResults]):
    name = "boxes"
    title = "Draw boxes"
    summary = "Raters draw a rectangle round each photo's main object, for retraining or a dataset."
    form = BoxesForm
    defaults = {"quota": 3, "least_seconds": 1}
    quota_label = "Raters per photo"
    template = "evaluation/kinds/boxes/task.html"
    page_size = 1
    seconds_per_photo = 8.0
    instructions = english("boxes_instructions")
    simulation = SimulatedBoxes
    results_template = "evaluation/kinds/boxes/results.html"
    urls = views.urlpatterns

    def choices(self, cleaned: dict[str, Any]) -> BoxChoices:
        return BoxChoices(**cleaned)

    def fill(self, study: Study, choices: BoxChoices) -> None:
        study.options["subject"] = choices.subject
        if choices.subject == Box.Subject.SKY and study.instructions == self.instructions:
            study.instructions = SKY
        for category, photos in choices.by_category():
            copy_photos(copy_category(study, category), photos)
        if not study.categories.exists():
            raise UserError(
                "That leaves no photo to draw on; choose other categories, include photos that "
                "are done already, or wait for the clean-up to accept some."
            )

    def estimate(self, study: Study, choices: BoxChoices) -> str:
        photos = sum(len(photos) for _, photos in choices.by_category())
        pages = photos * study.quota
        work = describe_work(pages, pages * self.seconds_per_photo)
        return f"{counted(photos, 'photo')}, one a page. {work}"

    def texts(self, study: Study) -> list[str]:
        examples = ["example_number", "good_example", "bad_example"]
        return [*common.CATEGORIES, *examples, *boxes.DRAWING]

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        return {
            "image": image_of(assignment),
            "box": posted.get("box", ""),
            "none": "none" in posted,
        }

    def read_answer(self, posted: QueryDict, count: int) -> list[Rectangle | None]:
        return [read_rectangle(posted)]

    def is_answer(self, value: object) -> bool:
        return is_rectangle(value)

    def is_uniform(self, answer: list[Rectangle | None]) -> bool:
        return area(answer[0]) >= WHOLE_PHOTO

    def disagrees(self, given: Rectangle, other: Rectangle) -> bool:
        return area(other) < MOST_OF_PHOTO

    def after_answer(self, assignment: Assignment) -> None:
        study = assignment.rater.study
        consensus.settle(study, assignment.order, study.answers().filter(task=assignment.task_id))
        if not study.answers().filter(rater=assignment.rater).exclude(pk=assignment.pk).exists():
            transaction.on_commit(partial(consensus.follow_raters, study), robust=True)

    def recount(self, study: Study, tasks: list[int]) -> None:
        transaction.on_commit(partial(consensus.settle_tasks, study, tasks), robust=True)
        transaction.on_commit(partial(consensus.follow_raters, study), robust=True)

    def after_opening_or_closing(self, study: Study) -> None:
        with suppress(UnreadableAnswer):  # the results name it; it must not stop a closing
            consensus.settle_unfinished(study)

    def catch_up(self, study: Study) -> None:
        """Settle any photo that its stored answers decide."""
        consensus.follow_raters(study)

    def results(self, study: Study, *, everyone: bool = False) -> BoxResults:
        return BoxResults(study, everyone=everyone)

    def results_context(self, request: HttpRequest, results: BoxResults) -> dict[str, Any]:
        self.catch_up(results.study)
        return views.results_context(request, results)

    def outputs(self) -> list[Output]:
        dataset = downloads(tables.boxed, self.describe)
        return [tables.BOXES, tables.DRAWINGS, tables.ACCURACY, *dataset]

    def describe(self, results: BoxResults) -> str:
        return tables.describe(results)


def image_of(assignment: Assignment) -> Image | None:
    """None once the photo has been erased."""
    return Image.objects.filter(items__in=assignment.order).first()
