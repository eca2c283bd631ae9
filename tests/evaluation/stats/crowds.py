"""Simulated crowds whose true click rates are known, for checking the statistics."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from evaluation.stats.clicks import Clicks
from evaluation.stats.rates import Rates
from evaluation.stats.watching import Watch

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
    seen_by: int | None = None  # how many of them, drawn at random, rate a category; or all
    unseen: float = 0
    base: float = 0  # the second method's log-odds
    effect: float = 0  # what the first method adds to them
    image: float = 1.5
    rater: float = 0.8
    category: float = 0.7
    category_by_method: float = 0.5
    rater_by_method: float = 0.3

    @cached_property
    def groups(self):
        """Each image of a category: 0 or 1 if only that method picked it, 2 if both did."""
        return np.repeat([0, 1, 2], [*(count - self.shared for count in self.images), self.shared])

    @cached_property
    def picked(self):
        return np.stack([self.groups != 1, self.groups != 0], axis=1)

    @property
    def logits(self):
        return self.base + np.array([1, 0, 0.5]) * self.effect

    @cached_property
    def rates(self):
        """Each method's true rate."""
        by_rater = [self.rater, self.rater_by_method]
        deviation = np.linalg.norm([self.image, self.category, self.category_by_method, *by_rater])
        return mean_rate(self.logits, deviation)[self.groups] @ self.picked / self.images

    @property
    def gap(self):
        return self.rates[0] - self.rates[1]

    def at(self, rate, gap=0):
        """This crowd, with that true rate for the second method and that lead for the first."""
        base = brentq(lambda base: replace(self, base=base, effect=0).rates[1] - rate, -30, 30)
        equal = replace(self, base=base, effect=0)
        if not gap:
            return equal
        return replace(equal, effect=brentq(lambda e: replace(equal, effect=e).gap - gap, -40, 40))

    def alone(self):
        """One category, in which the methods differ by the stated effect only."""
        return replace(self, categories=1, category=0, category_by_method=0)

    def seats(self, rng):
        """Who rates each category, as a (categories, raters) array."""
        if self.seen_by is None:
            return np.tile(np.arange(self.raters), (self.categories, 1))
        return rng.random((self.categories, self.raters)).argsort(axis=1)[:, : self.seen_by]

    def draw(self, rng):
        """Run the study once: its votes, and which method picked which image."""
        seats, groups = self.seats(rng), self.groups
        logits = self.logits + rng.normal(0, self.category, (self.categories, 1))
        logits = logits + rng.normal(0, self.category_by_method, logits.shape)
        tastes = rng.normal(0, self.rater, (self.raters, 1))
        tastes = tastes + rng.normal(0, self.rater_by_method, (self.raters, 3))
        images = logits[:, groups] + rng.normal(0, self.image, (self.categories, len(groups)))
        odds = np.exp(images)[:, None, :] * np.exp(tastes[:, groups])[seats]
        clicked = rng.random(odds.shape) * (1 + odds) < odds
        seen = rng.random(odds.shape) >= self.unseen if self.unseen else np.ones_like(clicked)
        image = np.arange(images.size).reshape(self.categories, 1, -1)
        clicks = Clicks(
            rater=np.broadcast_to(seats[:, :, None], odds.shape)[seen],
            image=np.broadcast_to(image, odds.shape)[seen],
            clicked=clicked[seen],
            category=np.repeat(np.arange(self.categories), len(groups)),
        )
        return clicks, np.tile(self.picked, (self.categories, 1))


@dataclass(frozen=True)
class Trial:
    """Shares of many studies, and the standard deviation of their differences."""

    studies: int
    rejects: float
    covers: float
    covers_rate: float
    deviation: float
    known_variance_rejects: float


def trial(crowd, studies, seed):
    """Studies that give no interval, or one for a single rater, are not counted."""
    rng = np.random.default_rng(seed)
    outcomes = []
    for _ in range(studies):
        rates = Rates(*crowd.draw(rng))
        if not (difference := rates.difference(0, 1)).caveat:
            rate = rates.score(1).rate
            covers = difference.low <= crowd.gap <= difference.high
            covers_rate = rate.low <= crowd.rates[1] <= rate.high
            outcomes.append((difference.p < 0.05, covers, covers_rate, difference.value))
    if not outcomes:
        return None
    *shares, differences = np.transpose(outcomes)
    deviation = np.sqrt(np.mean((differences - crowd.gap) ** 2))
    known = np.mean(abs(differences) > 1.96 * deviation)
    return Trial(len(outcomes), *np.mean(shares, axis=1), deviation, known)


def watched(crowd, rng, at_once=False, planned=1.0):
    """Read a study after every page: the share of its pages at the first lead, or None.

    Raters come one after another, or all `at_once`. The study is first `planned` as that share of
    its size, and if that part shows no lead, even when it is closed, it is enlarged.
    """
    clicks, picked = crowd.draw(rng)
    key = clicks.rater * crowd.categories + clicks.category[clicks.image]
    pages, page = np.unique(key, return_inverse=True)
    arrival = rng.random(len(pages)) + (0 if at_once else pages // crowd.categories)
    turn = arrival.argsort().argsort()[page]
    first_plan = round(planned * len(pages))
    for answered in range(1, len(pages) + 1):
        so_far = turn < answered
        votes = (each[so_far] for each in (clicks.rater, clicks.image, clicks.clicked))
        difference = Rates(Clicks(*votes, clicks.category), picked).difference(0, 1)
        if answered <= first_plan:
            watch = Watch(answered, first_plan)
        else:
            watch = Watch(answered, len(pages), extensions=1)
        p = difference.p if answered == first_plan else watch.allow_for(difference).p
        if p is not None and p < 0.05:
            return answered / len(pages)
    return None
