"""A study's votes as arrays, read from the database once."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaluation.models import Arm, Entry, Study, StudyCategory
from evaluation.stats.clicks import Clicks, Flags, Indices
from evaluation.stats.rates import Rates

UNSEEN = -1


class ItemRow(NamedTuple):
    pk: int
    category_id: int
    name: str
    withdrawn: bool


@dataclass(frozen=True)
class Votes:
    """A vote per photo seen. `clicks.rater` indexes `raters`."""

    clicks: Clicks
    page: Indices  # which of the rater's pages it was on, from 1
    position: Indices  # from 1, or 0 where it is unknown
    raters: list[str]
    unseen: int  # photos that failed to load


class Results:
    """What one page or export knows about a study. Each part is loaded when first used.

    Arrays index `items`, `categories` and `arms`. With `everyone`, excluded raters count too.
    """

    def __init__(self, study: Study, *, everyone: bool = False) -> None:
        self.study, self.everyone = study, everyone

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
        return self._entries[0]

    @property
    def rank(self) -> Indices:
        """(items, arms): the arm's rank for the item from 1, or 0 where it gave none."""
        return self._entries[1]

    @cached_property
    def votes(self) -> Votes:
        """The answers to grids. Kinds whose answers are not ticks read `study.answers()`."""
        raters: dict[str, int] = {}
        pages, shown, ticks = array("i"), array("q"), array("b")
        answers = self.study.answers(everyone=self.everyone).order_by("pk")
        rows = answers.values_list("rater__pseudonym", "number", "order", "answer")
        for name, number, order, answer in rows.iterator(500):
            pages.extend((raters.setdefault(name, len(raters)), number, len(order)))
            shown.extend(order)
            ticks.extend([UNSEEN if tick is None else tick for tick in answer or ()])

        rater, page, length = np.asarray(pages).reshape(-1, 3).T
        seen = np.asarray(ticks) != UNSEEN
        start = length.cumsum(dtype=np.int32) - length
        rater, page, start = (each.repeat(length)[seen] for each in (rater, page, start))
        position = np.arange(1, len(seen) + 1, dtype=np.int32)[seen] - start
        position *= self.study.options.get("positions", True)
        image = self._indices(np.asarray(shown))[seen]
        clicks = Clicks(rater, image, np.asarray(ticks)[seen] == 1, self.category)
        return Votes(clicks, page, position, list(raters), len(seen) - len(image))

    @property
    def clicks(self) -> Clicks:
        return self.votes.clicks

    @cached_property
    def rates(self) -> Rates:
        return Rates(self.clicks, self.picked)

    @cached_property
    def _entries(self) -> tuple[Flags, Indices]:
        entries = Entry.objects.filter(arm__study=self.study).values_list("item", "arm", "rank")
        rows = np.array([(item, arm, rank or 0) for item, arm, rank in entries.iterator()], int)
        item, arm, ranks = rows.reshape(-1, 3).T
        cells = self._indices(item), np.searchsorted([arm.pk for arm in self.arms], arm)
        rank = np.zeros((len(self.items), len(self.arms)), dtype=np.int32)
        picked = np.zeros_like(rank, dtype=bool)
        picked[cells], rank[cells] = True, ranks
        return picked, rank

    def _indices(self, item_ids: Indices) -> Indices:
        return np.searchsorted([item.pk for item in self.items], item_ids).astype(np.int32)
