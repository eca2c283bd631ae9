"""Click rates and their differences, in each category and over all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.stats.clicks import Clicks, Flags
from evaluation.stats.intervals import Estimate
from evaluation.stats.means import Means, Votes, totals


@dataclass(frozen=True)
class Score:
    """How one method did. `score` is the paper's: clicks per image."""

    images: int
    raters: int
    votes: int
    score: float
    rate: Estimate


class Rates:
    """The rates of M methods, from the votes and (I, M) flags of which method picked which image.

    Ask about one category by its index, or about all by None. To ask about a group of
    categories, clear the other images' flags. Answers are None where there are no votes.
    """

    def __init__(self, clicks: Clicks, picked: Flags) -> None:
        self.clicks, self.picked = clicks, picked & (clicks.shown > 0)[:, None]
        self._means: dict[int | None, Means] = {}
        # These are (C, M).
        self.images = totals(clicks.category, self.picked)
        self.votes = totals(clicks.category, self.picked * clicks.shown[:, None])
        self.chosen = totals(clicks.category, self.picked * clicks.chosen[:, None])

    @cached_property
    def overall(self) -> Flags:
        """(C, M): the methods that overall figures compare, in the categories that have them all.

        While there is no such category, the method with the fewest is left out.
        """
        voted = self.votes > 0
        methods = voted.sum(axis=0) > 0
        for fewest in np.argsort(voted.sum(axis=0), kind="stable"):
            if voted[:, methods].all(axis=1).any():
                break
            methods[fewest] = False
        return np.outer(voted[:, methods].all(axis=1), methods)

    def score(self, method: int, category: int | None = None) -> Score | None:
        if not len(rows := self._categories(category, method)):
            return None
        means, images = self._means_of(category), self.images[rows, method]
        return Score(
            images=int(images.sum()),
            raters=means.raters(method),
            votes=int(self.votes[rows, method].sum()),
            score=float(np.mean(self.chosen[rows, method] / images)),
            rate=means.mean(method),
        )

    def difference(
        self, method: int, baseline: int, category: int | None = None
    ) -> Estimate | None:
        """Subtract the baseline's rate from the method's."""
        if all(len(self._categories(category, each)) for each in (method, baseline)):
            return self._means_of(category).difference(method, baseline)
        return None

    def _categories(self, category: int | None, method: int) -> list[int]:
        if category is None:
            return np.flatnonzero(self.overall[:, method]).tolist()
        return [category] if category < len(self.votes) and self.votes[category, method] else []

    def _means_of(self, category: int | None) -> Means:
        if category not in self._means:
            self._means[category] = self._within(category) if category is not None else self._over()
        return self._means[category]

    def _within(self, category: int) -> Means:
        part = self.clicks.by_category[category]
        clicks = part.clicks
        votes = Votes(clicks.clicked * 1.0, clicks.rater, clicks.image, len(part.images))
        return Means(votes, self.picked[part.images] / self.votes[category].clip(1))

    def _over(self) -> Means:
        """Categories weigh alike, whatever their sizes."""
        clicks, categories = self.clicks, np.flatnonzero(self.overall.any(axis=1))
        if len(categories) == 1:
            return self._means_of(int(categories[0]))
        weight = (
            self.picked * (self.overall / self.votes.clip(1) / len(categories))[clicks.category]
        )
        used = weight.any(axis=1)[clicks.image]
        arrays = (clicks.clicked[used] * 1.0, clicks.rater[used], clicks.image[used])
        return Means(Votes(*arrays, len(weight), clicks.category), weight)
