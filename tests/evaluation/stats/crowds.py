"""Simulated crowds whose true click rates are known, for checking the statistics."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from evaluation.stats.clicks import Clicks
from evaluation.stats.rates import Rates

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def mean_rate(logit, deviation):
    """The mean click rate when the log-odds are normal around `logit`."""
    return expit(np.add.outer(logit, deviation * NODES)) @ WEIGHTS / WEIGHTS.sum()


@dataclass(frozen=True)
class Crowd:
    """Two methods, rated. The last five fields are standard deviations of the log-odds."""

    categories: int = 17
    images: tuple[int, int] = (20, 10)
    shared: int = 0
    raters: int = 20
    categories_each: int | None = None
    unseen: float = 0
    base: float = 0
    effect: float = 0
    image: float = 1.5
    rater: float = 0.8
    category: float = 0.7
    category_by_method: float = 0.5
    rater_by_method: float = 0.3

    @property
    def groups(self):
        """Each image of a category: 0 or 1 if only that method picked it, 2 if both did."""
        return np.repeat([0, 1, 2], [*(count - self.shared for count in self.images), self.shared])

    @property
    def picked(self):
        return np.stack([self.groups != 1, self.groups != 0], axis=1)

    def true_rates(self, logits, *deviations):
        """Each method's rate, given the log-odds of the three groups of images."""
        deviation = np.linalg.norm([self.image, self.rater, self.rater_by_method, *deviations])
        return mean_rate(logits, deviation)[..., self.groups] @ self.picked / self.images

    @property
    def logits(self):
        return self.base + np.array([0.5, -0.5, 0]) * self.effect

    @property
    def overall_rates(self):
        return self.true_rates(self.logits, self.category, self.category_by_method)

    def seats(self, rng):
        """Who rates each category, as a (categories, raters) array."""
        if self.categories_each is None:
            return np.tile(np.arange(self.raters), (self.categories, 1))
        rounds = [rng.permutation(self.categories) for _ in range(self.raters)]
        per_round = -(-self.categories // self.categories_each)
        return np.stack(rounds, axis=1) // self.categories_each + np.arange(self.raters) * per_round

    def draw(self, rng):
        """Run the study once: its votes, picks, and each category's two true rates."""
        seats, groups = self.seats(rng), self.groups
        logits = self.logits + rng.normal(0, self.category, (self.categories, 1))
        logits = logits + rng.normal(0, self.category_by_method, logits.shape)
        tastes = rng.normal(0, self.rater, (seats.max() + 1, 1))
        tastes = tastes + rng.normal(0, self.rater_by_method, (len(tastes), 3))
        images = logits[:, groups] + rng.normal(0, self.image, (self.categories, len(groups)))
        odds = images[:, None, :] + tastes[seats][:, :, groups]
        clicked = rng.random(odds.shape) < expit(odds)
        category, seat, image = np.nonzero(rng.random(odds.shape) >= self.unseen)
        clicks = Clicks(
            rater=seats[category, seat],
            image=category * len(groups) + image,
            clicked=clicked[category, seat, image],
            category=np.repeat(np.arange(self.categories), len(groups)),
        )
        return clicks, np.tile(self.picked, (self.categories, 1)), self.true_rates(logits)


def trial(crowd, studies, seed, category=None):
    """Run many studies: how often the test rejects, and each kind of interval covers the truth."""
    rng = np.random.default_rng(seed)
    outcomes = []
    for _ in range(studies):
        clicks, picked, truths = crowd.draw(rng)
        rates = Rates(clicks, picked)
        first, second = crowd.overall_rates if category is None else truths[category]
        difference, rate = rates.difference(0, 1, category), rates.score(1, category).rate
        covers = difference.low <= first - second <= difference.high
        outcomes.append((difference.p < 0.05, covers, rate.low <= second <= rate.high))
    return dict(zip(("rejects", "covers", "covers rate"), np.mean(outcomes, axis=0), strict=True))
