"""A grid's ticks as arrays."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.results.loading import Results, UnreadableAnswer
from evaluation.stats.clicks import Clicks, Indices
from evaluation.stats.rates import Rates

UNSEEN = 2
CODES = {0: 0, 1: 1, None: UNSEEN}


@dataclass(frozen=True)
class Votes:
    """A vote per photo seen. `clicks.rater` indexes `raters`."""

    clicks: Clicks
    page: Indices  # which of the rater's pages it was on, from 1
    position: Indices  # from 1, or 0 where it is unknown
    raters: list[str]
    unseen: int  # photos that failed to load


class GridResults(Results):
    @cached_property
    def votes(self) -> Votes:
        raters: dict[str, int] = {}
        pages, shown, ticks = array("i"), array("q"), bytearray()
        rows = self.answers().values_list("rater__pseudonym", "number", "order", "answer")
        for name, number, order, answer in rows.iterator(500):
            try:
                ticks.extend(map(CODES.__getitem__, answer or ()))
            except (KeyError, TypeError):
                raise UnreadableAnswer(self.study, name, number) from None
            shown.fromlist(order)
            if len(ticks) != len(shown):
                raise UnreadableAnswer(self.study, name, number)
            pages.extend((raters.setdefault(name, len(raters)), number, len(order)))
        rater, page, length = np.asarray(pages).reshape(-1, 3).T
        seen = np.asarray(ticks) != UNSEEN
        start = length.cumsum(dtype=np.int32) - length
        rater, page, start = (each.repeat(length)[seen] for each in (rater, page, start))
        position = np.arange(1, len(seen) + 1, dtype=np.int32)[seen] - start
        if not self.study.options.get("positions", True):  # an imported table gave none
            position[:] = 0
        image = self.indices(np.asarray(shown))[seen]
        clicks = Clicks(rater, image, np.asarray(ticks)[seen] == 1, self.category)
        return Votes(clicks, page, position, list(raters), len(seen) - len(image))

    def load_answers(self) -> Votes:
        return self.votes

    @property
    def clicks(self) -> Clicks:
        return self.votes.clicks

    @cached_property
    def rates(self) -> Rates:
        return Rates(self.clicks, self.picked)
