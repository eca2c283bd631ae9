"""A whole pool's votes, without the photos that nobody has been asked about."""

from functools import cached_property

import numpy as np
from django.db.models import Max, QuerySet
from numpy.typing import NDArray

from evaluation.kinds.cleanup.decisions import Decision, decisions, pool_decisions
from evaluation.kinds.cleanup.pool.standing import standings
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Assignment, Item
from evaluation.results.loading import ItemRow


class PoolResults(GridResults):
    @cached_property
    def last_page(self) -> int:
        """A later one may hold photos that `items` lacks."""
        return self.study.assignments.aggregate(last=Max("pk"))["last"] or 0

    def answers(self) -> QuerySet[Assignment]:
        return super().answers().filter(pk__lte=self.last_page)

    @cached_property
    def items(self) -> list[ItemRow]:
        """Those that were put on a page, or that an admin has marked."""
        self.last_page  # noqa: B018 (it is fixed first)
        rows = Item.objects.filter(label__study=self.study).values_list(*ItemRow._fields)
        return sorted(map(ItemRow._make, rows.order_by().iterator()))

    @cached_property
    def photo_count(self) -> int:
        return sum(self.study.pools.values_list("size", flat=True))

    @cached_property
    def rough_row_count(self) -> int:
        return self.rough_answer_count + self.photo_count

    def is_snapshot(self) -> bool:
        """One who labels alone leaves the study open when it is done."""
        return super().is_snapshot() and not all(one.is_met for one in standings(self.study))

    def warnings(self) -> list[str]:
        found = standings(self.study)
        return [f"In “{one.pool.category.name}”, {one.warning}" for one in found if one.warning]


def judged(results: GridResults, guesses: NDArray[np.void]) -> dict[int, Decision]:
    """By item, the final word on the photos that have a vote or a ruling."""
    found = {one.item: one for one in decisions(results) if one.is_answered}
    outweighed = guesses[guesses["prevails"]]
    final = pool_decisions(results, outweighed["item"].tolist(), outweighed, found)
    return found | {one.item: one for one in final}


def left_to_model(guesses: NDArray[np.void], found: dict[int, Decision]) -> NDArray[np.void]:
    return guesses[~np.isin(guesses["item"], list(found))]
