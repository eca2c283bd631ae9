"""A comparison's answers, as arrays with a row for each vote on one question."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaluation.kinds.comparison.questions import Question, questions_of
from evaluation.kinds.comparison.stored import Shown, read_pages, refuse_unless
from evaluation.models import Pick
from evaluation.results import Results
from evaluation.results.columns import integer_columns
from evaluation.results.loading import Flags
from evaluation.stats.clicks import Floats, Indices


@dataclass(frozen=True)
class Cast:
    """(V,) arrays. `rater` indexes `raters`, `prompt` the categories, and `page` is its number."""

    question: Indices
    rater: Indices
    prompt: Indices
    page: Indices


@dataclass(frozen=True)
class Choices(Cast):
    """An image that two models share gives a row for each, so `first` lists each vote's first."""

    left: Indices  # arms
    right: Indices
    left_item: Indices
    right_item: Indices
    outcome: Floats  # the left image's share of the win
    first: Indices  # row numbers, one for each vote


@dataclass(frozen=True)
class Ratings(Cast):
    arm: Indices
    item: Indices
    score: Floats
    first: Indices


class Votes(NamedTuple):
    """A row for each answered question, whichever models its images belong to."""

    question: Indices
    rater: Indices
    page: Indices
    items: Indices  # (V, images)
    figure: Floats  # of the first image
    raters: list[str]
    unseen: int  # pairs or single images that failed to load


class ComparisonResults(Results):
    images: int  # that one vote is about

    def possible(self, figures: Floats) -> Flags:
        """Which rows of (rows, images, questions) figures a rater could have given."""
        raise NotImplementedError

    @cached_property
    def questions(self) -> list[Question]:
        return questions_of(self.study)

    @property
    def raters(self) -> list[str]:
        """The pseudonyms of those with a vote that counts."""
        return self.votes.raters

    @property
    def has_raters(self) -> bool:
        """An imported table may not say who voted; then statistics get None for `rater`."""
        return bool(self.study.options.get("has_raters", True))

    @property
    def has_prompts(self) -> bool:
        """An imported table may name no prompts; then statistics get None for `prompt`."""
        return bool(self.study.options.get("has_prompts", True))

    def clusters(
        self, cast: Cast, rows: Flags | Indices | slice = slice(None)
    ) -> tuple[Indices | None, Indices | None]:
        """These rows' prompts and raters, as statistics take them: None for what is unknown."""
        return (
            cast.prompt[rows] if self.has_prompts else None,
            cast.rater[rows] if self.has_raters else None,
        )

    def load_answers(self) -> Votes:
        return self.votes

    @cached_property
    def votes(self) -> Votes:
        shown = read_pages(self, self.images, len(self.questions), self.possible)
        items = self.items_in(shown)
        answered: Flags = np.all(~np.isnan(shown.figures), axis=1)
        row, question = answered.nonzero()
        voters, rater = renumber(shown.rater_id[row])
        names = dict(self.study.raters.values_list("pk", "pseudonym"))
        return Votes(
            question.astype(np.int32),
            rater,
            shown.page[row],
            items[row],
            shown.figures[row, 0, question],
            [names.get(pk, "") for pk in voters.tolist()],  # one may just have been erased
            int((~answered.any(axis=1)).sum()),
        )

    def items_in(self, shown: Shown) -> Indices:
        ids = self._item_columns[0]
        if not len(shown.item_id):
            return shown.item_id
        items = self.indices(shown.item_id).clip(max=len(ids) - 1)
        refuse_unless((ids[items] == shown.item_id).all(axis=1), shown, self)
        return items

    @cached_property
    def _item_columns(self) -> Indices:
        return integer_columns(self.study.items, "pk", "category")

    @cached_property
    def category(self) -> Indices:
        [ids] = integer_columns(self.study.categories.all(), "pk")
        return positions(ids, self._item_columns[1])

    def indices(self, item_ids: Indices) -> Indices:
        return positions(self._item_columns[0], item_ids)

    @cached_property
    def picks(self) -> tuple[Indices, Indices]:
        """Each pick's item and arm, in the order of the items."""
        item, arm = integer_columns(Pick.objects.filter(arm__study=self.study), "item", "arm")
        order = np.lexsort((arm, item))
        arms = np.array([one.pk for one in self.arms], np.int64)
        return self.indices(item[order]), positions(arms, arm[order])

    def by_model(self, items: Indices) -> tuple[Indices, Indices]:
        """A row for each model of each of these items: its place in `items`, and the arm."""
        item, arm = self.picks
        models = np.bincount(item, minlength=len(self.category))
        count, start = models[items], (models.cumsum() - models)[items]
        place = np.arange(len(items)).repeat(count)
        return place, arm[np.arange(len(place)) + (start - (count.cumsum() - count))[place]]

    def cast(self, vote: Indices) -> tuple[Indices, Indices, Indices, Indices]:
        """The fields of `Cast` for these rows of `votes`."""
        votes = self.votes
        prompt = self.category[votes.items[vote, 0]]
        return votes.question[vote], votes.rater[vote], prompt, votes.page[vote]


def first_rows(vote: Indices) -> Indices:
    return np.flatnonzero(np.diff(vote, prepend=-1))


def positions(ids: Indices, wanted: Indices) -> Indices:
    """Where the `wanted` stand among sorted `ids`."""
    if len(ids) and ids[-1] - ids[0] == len(ids) - 1:  # the usual case, and much quicker
        return (wanted - ids[0]).clip(0, len(ids)).astype(np.int32)
    return np.searchsorted(ids, wanted).astype(np.int32)


def renumber(ids: Indices) -> tuple[Indices, Indices]:
    distinct, numbers = np.unique(ids, return_inverse=True)
    return distinct, numbers.astype(np.int32)
