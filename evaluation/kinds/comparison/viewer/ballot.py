"""A page's questions as radio groups, and reading what was chosen in them."""

from dataclasses import dataclass
from typing import NamedTuple

from django.http import QueryDict
from django.template.loader import render_to_string

from evaluation.kinds.comparison.questions import Question
from evaluation.languages import cached_for_each_wording, say, spoken
from pipeline.errors import UserError


class Option(NamedTuple):
    value: str  # what the form sends, and the key that chooses it
    label: str
    figures: tuple[float, ...]  # one for each image


def sides(*, ties: bool) -> tuple[Option, ...]:
    first = Option("1", say("image_number", number=1), (1, 0))
    second = Option("2", say("image_number", number=2), (0, 1))
    return (first, Option("0", say("tie"), (0.5, 0.5)), second) if ties else (first, second)


@dataclass(frozen=True)
class Group:
    field: str
    question: Question
    options: tuple[Option, ...]

    def read(self, posted: QueryDict) -> tuple[float, ...]:
        for option in self.options:
            if posted.getlist(self.field) == [option.value]:
                return option.figures
        raise UserError(say("please_answer", question=self.question.text))


@cached_for_each_wording
def groups_for(questions: tuple[Question, ...], is_pair: bool, ties: bool) -> tuple[Group, ...]:
    """In the rater's words."""

    def options(question: Question) -> tuple[Option, ...]:
        if is_pair:
            return sides(ties=ties)
        points = enumerate(question.labels, 1)
        return tuple(Option(str(score), label, (score,)) for score, label in points)

    worded = (question.worded(spoken()) for question in questions)
    return tuple(Group(f"q{at}", one, options(one)) for at, one in enumerate(worded, 1))


def as_asked(groups: tuple[Group, ...]) -> list[Group]:
    return sorted(groups, key=lambda group: not group.question.hides_prompt)


def read_figures(groups: tuple[Group, ...], posted: QueryDict) -> list[list[float]]:
    """For each image, a figure for each question in the study's order."""
    chosen = {group.field: group.read(posted) for group in as_asked(groups)}
    by_question = [chosen[group.field] for group in groups]
    return [list(figures) for figures in zip(*by_question, strict=True)]


def radio_groups(groups: tuple[Group, ...], posted: QueryDict) -> str:
    return rendered(groups, tuple(posted.get(group.field, "")[:3] for group in as_asked(groups)))


@cached_for_each_wording
def rendered(groups: tuple[Group, ...], chosen: tuple[str, ...]) -> str:
    """Every page of a study has the same questions, so they are rendered once."""
    context = {"groups": zip(as_asked(groups), chosen, strict=True), "count": len(groups)}
    return render_to_string("evaluation/kinds/comparison/questions.html", context)
