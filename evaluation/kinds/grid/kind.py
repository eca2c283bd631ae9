from collections.abc import Callable, Sequence
from typing import Any

from django.http import QueryDict

from evaluation.kinds.base import BuiltInExample, C, Kind, KnownAnswer, Simulation
from evaluation.kinds.grid import report
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.grid.simulation import ListedTicks, SimulatedTicks
from evaluation.kinds.grid.ticks import (
    Tick,
    read_ticks,
    refused_ticks,
    suggested_ticks,
    ticked_positions,
)
from evaluation.kinds.lessons import Lesson
from evaluation.languages.texts import common, grid
from evaluation.models import Assignment, Study
from evaluation.results import Output


class GridKind(Kind[C, Tick, GridResults]):
    """A page of photos, each of which is ticked or not."""

    template = "evaluation/kinds/grid/task.html"
    practice_template = "evaluation/kinds/grid/practice.html"
    enlarges = True
    known_answers = (KnownAnswer[Tick]("good", 1), KnownAnswer[Tick]("bad", 0))
    answer_heading = "Ticked"
    simulation: Callable[[Study, float, int], Simulation] = SimulatedTicks
    truthful_simulation = ListedTicks
    examples: tuple[BuiltInExample, ...] = (
        BuiltInExample("large", True, "a_house"),
        BuiltInExample("other", False, "not_a_house"),
    )
    practice: tuple[BuiltInExample, ...] = (
        BuiltInExample("tree", False, "is_tree"),
        BuiltInExample("cottage", True, "is_house"),
        BuiltInExample("other", False, "is_boat"),
        BuiltInExample("tall", True, "is_house"),
    )

    def texts(self, study: Study) -> list[str]:
        captions = [drawing.caption for drawing in (*self.examples, *self.practice)]
        pages = [*common.CATEGORIES, *common.PRACTICE, *grid.EXAMPLES, *grid.TICKING]
        return [*captions, *pages, *(grid.LABELLING if self.is_labelling else ())]

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        suggested = suggested_ticks(assignment)
        shown = {"ticked": ticked_positions(assignment.answer or suggested)}
        return {"has_suggestions": any(suggested), **(refused_ticks(posted) if posted else shown)}

    def practice_context(self, lesson: Lesson, posted: QueryDict) -> dict[str, Any]:
        return refused_ticks(posted)

    def passes_practice(self, answer: list[Tick | None], good: Sequence[bool]) -> bool:
        return all(tick in (None, is_good) for tick, is_good in zip(answer, good, strict=True))

    def read_answer(self, posted: QueryDict, count: int) -> list[Tick | None]:
        return read_ticks(posted, count)

    def read_page(self, assignment: Assignment, posted: QueryDict) -> list[Tick | None]:
        """An admin can go back to any page, so they need not confirm an empty one."""
        return read_ticks(posted, len(assignment.order), may_be_empty=assignment.rater.is_admin)

    def is_answer(self, value: object) -> bool:
        return value in (0, 1)

    def is_uniform(self, answer: list[Tick | None]) -> bool:
        votes = [vote for vote in answer if vote is not None]
        return len(votes) > 1 and len(set(votes)) == 1

    def takes_no_looking(self, assignment: Assignment, answer: list[Tick | None]) -> bool:
        """So does leaving the suggestions as they came. Other raters show whether it was right."""
        pairs = list(zip(answer, suggested_ticks(assignment), strict=True))
        is_untouched = all(tick in (None, suggested) for tick, suggested in pairs)
        return self.is_uniform(answer) or (is_untouched and (1, 1) in pairs)

    def summarise(self, answer: list[Tick | None]) -> str:
        return f"{answer.count(1)} of {len(answer) - answer.count(None)}"

    def results(self, study: Study, *, everyone: bool = False) -> GridResults:
        return GridResults(study, everyone=everyone)

    def outputs(self) -> list[Output]:
        return report.TABLES

    def describe(self, results: GridResults) -> str:
        return report.analysis(results)
