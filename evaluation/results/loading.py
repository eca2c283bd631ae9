"""What a study showed, as arrays, read from the database once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from evaluation.models import Arm, Assignment, Pick, Study, StudyCategory
from evaluation.results.split import Split
from evaluation.stats.watching import Watch
from pipeline.errors import UserError

Flags = NDArray[np.bool_]
Indices = NDArray[np.integer]

EVERYONE = "This counts everyone, any excluded raters too."


class UnreadableAnswer(UserError):
    """A stored answer is not of its kind's type, so no result may be built on it."""

    def __init__(self, study: Study, rater: str, page: int) -> None:
        super().__init__(
            f"The stored answer to page {page} of {rater} is not one that a {study.kind} study "
            "can have; exclude that rater, or restore a backup."
        )


class ItemRow(NamedTuple):
    pk: int
    category_id: int
    name: str
    withdrawn: bool


class Results:
    """What one page or export knows about a study. Each part is loaded when first used.

    Arrays index `items`, `categories` and `arms`. With `everyone`, excluded raters count too.
    A kind extends it with its own answers.
    """

    def __init__(
        self,
        study: Study,
        *,
        everyone: bool = False,
        fits: Callable[[Any, int], bool] | None = None,
    ) -> None:
        self.study, self.everyone, self._fits = study, everyone, fits
        # Writers call it with the cost of what they have written: see `results.outputs`.
        self.on_written: Callable[[float], None] = lambda cost: None
        self.split: Split | None = None  # how to divide a dataset
        self.notices: dict[str, None] = {}  # what writers have to tell the user, in order
        self.is_narrow = False  # charts are to fit a phone

    @property
    def yet(self) -> str:
        """For a sentence on what is unknown: more may come, unless the study is over."""
        study = self.study
        return " yet" if study.is_draft or study.is_running or study.is_closing else ""

    def answers(self) -> QuerySet[Assignment]:
        """The submitted pages that count, oldest first."""
        return self.study.answers(everyone=self.everyone).order_by("pk")

    def load_answers(self) -> object:
        """Raise UnreadableAnswer now, before anything is shown or sent.

        A subclass that loads the answers checks them as it does so, and so needs no `fits`.
        """
        if self._fits:
            rows = self.answers().values_list("rater__pseudonym", "number", "order", "answer")
            for rater, number, order, answer in rows.iterator():
                if not self._fits(answer, len(order)):
                    raise UnreadableAnswer(self.study, rater, number)
        return None

    @cached_property
    def rough_answer_count(self) -> int:
        """About how many answers on single photos there are, without loading them."""
        sample = self.answers().values_list("order", flat=True)[:20]
        return self.answers().count() * sum(map(len, sample)) // max(len(sample), 1)

    @cached_property
    def rough_row_count(self) -> int:
        """About how many rows its long tables have."""
        return self.rough_answer_count

    @property
    def disclosures(self) -> list[str]:
        """What a chart or a table must say of itself, since it travels without its page."""
        facts = {
            "Simulated raters: no person cast these votes.": self.study.simulated,
            EVERYONE: self.everyone,
        }
        return [sentence for sentence, holds in facts.items() if holds]

    @cached_property
    def watch(self) -> Watch | None:
        """What tests must allow for, unless the study's size was fixed before any vote was seen."""
        study = self.study
        under_way = study.is_running or study.is_closing
        if not (under_way or study.closed_early or study.extensions):
            return None
        pages = self.answers().count(), study.pages_planned()
        return Watch(*pages, study.extensions, expects_raters=under_way and study.quota > 1)

    @cached_property
    def categories(self) -> list[StudyCategory]:
        return list(self.study.categories.all())

    @cached_property
    def arms(self) -> list[Arm]:
        return list(self.study.arms.all())

    @cached_property
    def items(self) -> list[ItemRow]:
        rows = self.study.items.values_list(*ItemRow._fields)
        return list(map(ItemRow._make, rows.iterator()))

    def is_snapshot(self) -> bool:
        """More answers are expected."""
        return self.study.status != Study.Status.CLOSED

    def warnings(self) -> list[str]:
        """Doubts about the answers, for whoever trains on them."""
        return []

    @property
    def photo_count(self) -> int:
        return len(self.items)

    @cached_property
    def category(self) -> Indices:
        """Each item's category."""
        ids = [category.pk for category in self.categories]
        return np.searchsorted(ids, [item.category_id for item in self.items])

    @cached_property
    def offered(self) -> Flags:
        """The items that were not withdrawn."""
        return np.array([not item.withdrawn for item in self.items], dtype=bool)

    @property
    def picked(self) -> Flags:
        """(items, arms): which arm picked which item."""
        return self._picks[0]

    @property
    def rank(self) -> Indices:
        """(items, arms): the arm's rank for the item from 1, or 0 where it gave none."""
        return self._picks[1]

    @cached_property
    def _picks(self) -> tuple[Flags, Indices]:
        picks = Pick.objects.filter(arm__study=self.study).values_list("item", "arm", "rank")
        rows = np.array([(item, arm, rank or 0) for item, arm, rank in picks.iterator()], int)
        item, arm, ranks = rows.reshape(-1, 3).T
        cells = self.indices(item), np.searchsorted([arm.pk for arm in self.arms], arm)
        rank = np.zeros((len(self.items), len(self.arms)), dtype=np.int32)
        picked = np.zeros_like(rank, dtype=bool)
        picked[cells], rank[cells] = True, ranks
        return picked, rank

    def indices(self, item_ids: Indices) -> Indices:
        """Where these items stand in `items`."""
        return np.searchsorted([item.pk for item in self.items], item_ids).astype(np.int32)
