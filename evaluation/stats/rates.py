"""Click rates and their differences, when raters are crossed with images.

Within a category, an estimate varies between images, and also because one rater's votes on
different images go together. The two are added as in two-way clustering [1]_. Over categories,
the same is done with categories in the place of images. docs/statistics.md has the formulas.

References
----------
.. [1] Cameron, Gelbach and Miller, "Robust Inference with Multiway Clustering", JBES 29(2), 2011.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.stats.clicks import Clicks, Flags, Floats, Indices, Part
from evaluation.stats.intervals import (
    Estimate,
    Spread,
    difference_interval,
    rate_interval,
    satterthwaite,
)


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
        self._categories = {
            index: _Category(part, picked[part.images])
            for index, part in clicks.by_category.items()
        }

    def score(self, method: int, category: int | None = None) -> Score | None:
        scope = self._scope(category, method)
        if not scope:
            return None
        terms = [found.term(method) for found in scope]
        images = np.array([found.images[method] for found in scope])
        clicks = np.array([found.chosen[method] for found in scope])
        return Score(
            images=int(images.sum()),
            raters=_count_raters(terms),
            votes=int(sum(found.votes[method] for found in scope)),
            score=float(np.mean(clicks / images)),
            rate=rate_interval(_mean(terms), int(images.sum()), _spreads(terms)),
        )

    def difference(
        self, method: int, baseline: int, category: int | None = None
    ) -> Estimate | None:
        """Subtract the baseline's rate from the method's, in the categories that have both."""
        terms = [found.term(method, baseline) for found in self._scope(category, method, baseline)]
        return difference_interval(_mean(terms), _spreads(terms)) if terms else None

    def _scope(self, category: int | None, *methods: int) -> list["_Category"]:
        found = self._categories.values() if category is None else [self._categories.get(category)]
        return [one for one in found if one and all(one.votes[method] for method in methods)]


@dataclass(frozen=True)
class _Term:
    """An estimate in one category."""

    value: float
    raters: Indices
    by_rater: Floats  # each rater's share of the error
    least: float  # a variance below this is put down to luck
    spread: Spread | None


class _Category:
    """The votes of one category, from which any method's rate or any difference is estimated."""

    def __init__(self, part: Part, picked: Flags) -> None:
        self.clicks, self.raters, self.picked = part.clicks, part.raters, picked
        self.images = picked.sum(axis=0)
        self.votes = part.clicks.shown @ picked
        self.chosen = part.clicks.chosen @ picked
        self.rates = self.chosen / np.maximum(self.votes, 1)
        self.expected = picked @ self.rates / np.maximum(picked.sum(axis=1), 1)
        self._terms: dict[tuple[int, ...], _Term] = {}

    @cached_property
    def residuals(self) -> Floats:
        """Each vote against its image's rate or, if it is the only one, against its method's."""
        clicks, shown = self.clicks, self.clicks.shown
        centre = np.where(shown > 1, clicks.chosen / shown, self.expected)
        unbiased = np.sqrt(shown / np.maximum(shown - 1, 1))
        return (clicks.clicked - centre[clicks.image]) * unbiased[clicks.image]

    def term(self, *methods: int) -> _Term:
        """Estimate one method's rate, or the first of two minus the second."""
        if methods not in self._terms:
            self._terms[methods] = self._estimate(list(methods))
        return self._terms[methods]

    def _estimate(self, methods: list[int]) -> _Term:
        clicks, picked, signs = self.clicks, self.picked[:, methods], [1, -1][: len(methods)]
        rates, images = self.rates[methods], self.images[methods]
        weight = picked @ (signs / self.votes[methods])
        shares = weight[clicks.image] * self.residuals
        voted = np.bincount(clicks.rater, picked.sum(axis=1)[clicks.image]) > 0
        by_rater = np.bincount(clicks.rater, shares)[voted].astype(float)
        # As if one image had moved half-way to the far end of the scale.
        least = float((np.maximum(rates, 1 - rates) / 2 / images).max()) ** 2
        spread = None
        if len(by_rater) > 1 and images.min() > 1:
            raters = Spread(float(by_rater @ by_rater), len(by_rater) - 1)
            parts = [self._image_spread(weight, value) for value in set(weight.tolist()) - {0}]
            spread = _add_raters(parts, raters, raters.variance - float(shares @ shares), least)
        return _Term(float(rates @ signs), self.raters[voted], by_rater, least, spread)

    def _image_spread(self, weight: Floats, value: float) -> Spread:
        """The variance from images of one weight: one method's own, or those that both picked."""
        alike = weight == value
        chosen, shown = self.clicks.chosen[alike], self.clicks.shown[alike]
        freedom = len(shown) - 1
        centre = chosen.sum() / shown.sum() if freedom else self.expected[alike]
        errors = value * (chosen - centre * shown)
        return Spread(float(errors @ errors) * len(shown) / max(freedom, 1), max(freedom, 1))


def _mean(terms: list[_Term]) -> float:
    return sum(term.value for term in terms) / len(terms)


def _count_raters(terms: list[_Term]) -> int:
    return len(np.unique(np.concatenate([term.raters for term in terms])))


def _add_raters(parts: list[Spread], by_rater: Spread, shared: float, least: float) -> Spread:
    """Add the covariance between one rater's votes, where the estimate of it is positive."""
    variance = sum(part.variance for part in parts) + max(shared, 0)
    spread = satterthwaite(variance, [*parts, by_rater] if shared > 0 else parts)
    return Spread(max(variance, least), spread.freedom)


def _spreads(terms: list[_Term]) -> list[Spread]:
    """Find how the mean of the categories' estimates varies; the widest answer is to be used.

    A few categories can agree by luck, so the variance within them serves as a second answer.
    """
    count = len(terms)
    within = [term.spread for term in terms if term.spread]
    if count == 1:
        return within
    if (raters := _count_raters(terms)) < 2:
        return []
    shares = np.concatenate([term.by_rater for term in terms])
    totals = np.bincount(np.concatenate([term.raters for term in terms]), shares)
    pairs = count * (count - 1)
    by_rater = Spread(float(totals @ totals) / pairs, raters - 1)
    shared = by_rater.variance - float(shares @ shares) / pairs
    between = Spread(float(np.var([term.value for term in terms], ddof=1)) / count, count - 1)
    least = sum(term.least for term in terms) / count**2
    spreads = [_add_raters([between], by_rater, shared, least)]
    if within:
        parts = [Spread(spread.variance / count**2, spread.freedom) for spread in within]
        spreads.append(satterthwaite(sum(part.variance for part in parts), parts))
    return spreads
