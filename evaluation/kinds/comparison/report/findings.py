"""What a comparison's votes come to. Its page, sentences, tables and chart all start here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from evaluation.kinds.comparison.report.boards import Board, tested_pairs
from evaluation.kinds.comparison.report.identical import identical_images
from evaluation.kinds.comparison.results import Cast, ComparisonResults
from evaluation.models import Arm
from evaluation.stats.agreement import Agreement
from evaluation.stats.by_prompt import Block
from evaluation.stats.clicks import Floats, Indices
from evaluation.stats.standings import Standings
from evaluation.stats.watching import Watch

MOST_DIFFERENCES = 1_000_000  # rows on single prompts


class Judged(NamedTuple):
    """Votes on one model's images, and the figure that each gave."""

    item: Indices
    figure: Floats


class Findings(ComparisonResults):
    """Each part is worked out once. `rows` index the arrays of `by_vote`."""

    measure: str  # what a score is
    plain_name: str  # of the figure that needs no model
    vote: str  # what one answer is called
    scoring: str  # how scores are found, for the paragraph on the study

    # What a kind supplies

    @property
    def by_vote(self) -> Cast:
        raise NotImplementedError

    @property
    def once(self) -> Indices:
        """A row for each vote, though an image that models share gives it one for each of them."""
        raise NotImplementedError

    @property
    def design(self) -> str:
        """What a page showed, for the paragraph on the study."""
        raise NotImplementedError

    def standings_of(self, question: int, rows: Indices) -> Standings:
        raise NotImplementedError

    def blocks_of(self, question: int) -> Iterator[Block]:
        """The same for each prompt by itself."""
        raise NotImplementedError

    def agreement_of(self, question: int) -> Agreement:
        raise NotImplementedError

    def judged(self, question: int, model: int, rival: int) -> Judged:
        """The votes by which a model is set against a rival."""
        raise NotImplementedError

    def plain_in_words(self, figure: float) -> str:
        raise NotImplementedError

    @property
    def ours(self) -> int | None:
        """The model that is in every pair, if the design has one."""
        return None

    # What follows from that

    @cached_property
    def watch(self) -> Watch | None:
        """A sitting is short, so more raters are to come even if each page wants only one."""
        watch, sitting = super().watch, self.study.pages_per_rater
        if watch and self.yet and sitting and sitting < watch.planned:
            return replace(watch, expects_raters=True)
        return watch

    @cached_property
    def rows(self) -> list[Indices]:
        """Of each question."""
        asked = self.by_vote.question
        return [np.flatnonzero(asked == question) for question in range(len(self.questions))]

    def rows_once(self, question: int) -> Indices:
        return self.once[self.by_vote.question[self.once] == question]

    @cached_property
    def boards(self) -> list[Board]:
        """Of each question, over all prompts."""
        return [
            Board(question, self.arms, self.standings_of(at, self.rows[at]), self.ours, self.watch)
            for at, question in enumerate(self.questions)
        ]

    @cached_property
    def ranked(self) -> list[Arm]:
        """Every model, in the order of the first leaderboard that has it."""
        voted = (entry.arm for board in self.boards for entry in board.entries)
        return list(dict.fromkeys([*voted, *self.arms]))

    @cached_property
    def agreements(self) -> list[Agreement]:
        found = map(self.agreement_of, range(len(self.questions)))
        return [replace(each, reason=each.reason.replace(" yet", self.yet)) for each in found]

    @cached_property
    def prompt_names(self) -> list[str]:
        return list(self.study.categories.values_list("name", flat=True))

    @cached_property
    def prompt_groups(self) -> list[str]:
        return list(self.study.categories.values_list("group", flat=True))

    @cached_property
    def voted_prompts(self) -> int:
        return int(np.count_nonzero(np.bincount(self.by_vote.prompt)))

    @cached_property
    def groups(self) -> list[str]:
        """From the one with the most prompts down."""
        return [name for name, _ in Counter(filter(None, self.prompt_groups)).most_common()]

    def group_boards(self, question: int, most: int) -> Iterator[tuple[str, Board]]:
        """Of the largest groups that have votes. They are exploratory, and so not watched."""
        numbers = {name: number for number, name in enumerate(self.groups[:most])}
        rows = self.rows[question]
        group = np.take([numbers.get(name, -1) for name in self.prompt_groups], self.by_vote.prompt)
        for name, number in numbers.items():
            if len(own := rows[group[rows] == number]):
                standings = self.standings_of(question, own)
                yield name, Board(self.questions[question], self.arms, standings, self.ours)

    @cached_property
    def remarks(self) -> list[str]:
        """What a chart or a table of all the questions must say beside them."""
        first, *others = self.boards
        common = [said for said in first.remarks if all(said in each.remarks for each in others)]
        own = [
            f"On “{board.question.name}”: {' '.join(said)}"
            for board in self.boards
            if (said := [remark for remark in board.remarks if remark not in common])
        ]
        return [*common, *own, *self.limitations]

    @property
    def limitations(self) -> list[str]:
        """What holds for every question."""
        known = {"raters": self.has_raters, "prompts": self.has_prompts}
        missing = " or ".join(noun for noun, is_known in known.items() if not is_known)
        said = f"The votes name no {missing}, so intervals cannot allow for them."
        return list(filter(None, [missing and said, self.identical]))

    @cached_property
    def identical(self) -> str:
        return identical_images(self)

    @cached_property
    def prompt_differences(self) -> int:
        """The most rows that differences on single prompts could take."""
        pairs = len(tested_pairs(len(self.arms), self.ours))
        return self.voted_prompts * pairs * len(self.questions)

    @cached_property
    def rough_row_count(self) -> int:
        votes = len(self.by_vote.question)
        scores = min(self.images * votes, self.voted_prompts * len(self.arms) * len(self.questions))
        differences = self.prompt_differences if self.prompt_differences <= MOST_DIFFERENCES else 0
        return votes + scores + differences


F = TypeVar("F", bound=Findings)
