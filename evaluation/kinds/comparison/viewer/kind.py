"""A comparison's pages, as raters see and answer them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F
from django.http import QueryDict

from evaluation.crowd import checks, places
from evaluation.kinds.base import C, Kind, R
from evaluation.kinds.comparison.answers import SIDES, Figures
from evaluation.kinds.comparison.questions import CHECK, questions_of
from evaluation.kinds.comparison.viewer import addresses, ballot, practice
from evaluation.kinds.lessons import Lesson
from evaluation.languages import say, spoken
from evaluation.languages.texts import common, comparison
from evaluation.languages.words import default_name, label_names
from evaluation.models import Assignment, Study
from pipeline.errors import UserError

MOST_PIXELS = 64_000_000
SHOWN = (
    "Images were shown without model names, as lossless 8-bit sRGB PNG files at their own "
    "resolution and without metadata, on a neutral grey and as large as the rater's screen "
    "allowed; raters could zoom and pan to 1:1 and beyond, and images that shared a page had the "
    "same displayed size, moved together and could be flipped in place."
)


def require_showable(study: Study) -> None:
    """An image is never scaled down for raters, so one that browsers cannot hold is refused."""
    items = study.items.alias(pixels=F("image__width") * F("image__height"))
    if item := items.filter(pixels__gt=MOST_PIXELS).first():
        raise UserError(
            f"{item} has more than {MOST_PIXELS // 10**6} megapixels, which is too many to show "
            "exactly; compare crops or smaller copies."
        )


def groups_on(page: Assignment) -> tuple[ballot.Group, ...]:
    questions = [CHECK] if page.is_check else questions_of(page.study)
    ties = page.study.options.get("ties", False)
    return ballot.groups_for(tuple(questions), len(page.order) == 2, ties)


class ComparisonPages(Kind[C, Figures, R]):
    template = "evaluation/kinds/comparison/task.html"
    instructions_template = "evaluation/kinds/comparison/instructions.html"
    practice_template = "evaluation/kinds/comparison/practice.html"
    exact_images = True
    needs_every_photo = True
    own_examples = False
    answer_heading = "Answers"

    def texts(self, study: Study) -> list[str]:
        names = [*common.PRACTICE, *comparison.PRACTICE, *comparison.JUDGING, *comparison.VIEWER]
        for question in (*questions_of(study), CHECK):
            names += filter(None, [default_name(question.text), *label_names(question.labels)])
        return names

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        groups, count = groups_on(assignment), len(assignment.order)
        names = list(addresses.files_on(assignment))
        hiding = [group.question.hides_prompt for group in groups]
        following = assignment.number + 1
        return {
            "first": names[0],
            "second": names[1] if count == 2 else "",
            "reference": names[count] if len(names) > count else "",
            "ahead": [f"{following}/{name}" for name in sorted(addresses.files_after(assignment))],
            "prompt": "" if all(hiding) else spoken().description(assignment.task.category),
            "prompt_waits": any(hiding),
            "questions": ballot.radio_groups(groups, posted),
        }

    def read_page(self, assignment: Assignment, posted: QueryDict) -> list[Any]:
        return ballot.read_figures(groups_on(assignment), posted)

    def summarise(self, answer: list[Figures | None]) -> str:
        if len(answer) > 2:  # imported
            return f"{len(answer)} images"
        if not answer or answer[0] is None:
            return "Not seen"
        sides = SIDES if len(answer) == 2 else {}
        return ", ".join("–" if one is None else sides.get(one, f"{one:g}") for one in answer[0])

    def instructions_context(self, study: Study) -> dict[str, Any]:
        pages = checks.with_checks(study, places.pages_each(study))
        ties = study.options.get("ties", False)
        groups = ballot.groups_for(tuple(questions_of(study)), self.page_size == 2, ties)
        return {
            "pages": pages,
            "minutes": places.minutes_for(study, pages),
            "is_pair": self.page_size == 2,
            "ties": ties,
            "the_prompt": say("the_prompt"),
            "has_reference": addresses.shows_reference(study),
            "questions": [group.question for group in ballot.as_asked(groups)],
        }

    def practice_lesson(self, study: Study, home: str) -> Lesson:
        return practice.lesson(study, home)

    def practice_context(self, lesson: Lesson, posted: QueryDict) -> dict[str, Any]:
        question = spoken().stored(CHECK.text)
        return {"pairs": practice.pairs_shown(lesson, posted), "question": question}

    def read_practice(self, posted: QueryDict, count: int) -> list[Any]:
        return practice.read_attempt(posted, count)

    def passes_practice(self, answer: list[Figures | None], good: Sequence[bool]) -> bool:
        return practice.is_right(answer, good)
