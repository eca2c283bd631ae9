"""Simulated raters, who claim and submit pages as people do."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import count

import numpy as np
from django.utils import timezone

from evaluation.crowd import assignments
from evaluation.kinds import Simulation, kind_of
from evaluation.models import Assignment, Study
from evaluation.stats.consensus import LEAST_VOTES

CARELESS_EVERY = 10  # one rater in so many rushes and answers without care, so that flags show


class SimulatedRater:
    def __init__(self, crowd: "Crowd", number: int) -> None:
        self.kind, self.rng = kind_of(crowd.study), np.random.default_rng([crowd.seed, number])
        self.careless = crowd.has_careless and number % CARELESS_EVERY == 0
        self.opinion_of = crowd.simulation.rater(self.rng, self.careless)
        name = f"simulated-{number:03}"
        self.rater = crowd.study.raters.create(pseudonym=name, consented=timezone.now())
        self.page = assignments.resume(self.rater)

    def answer(self, page: Assignment) -> Assignment:
        """Sending a page claims their next."""
        pace = self.kind.seconds_per_photo * (0.1 if self.careless else 1)
        seconds = pace * len(page.order) * self.rng.lognormal(0, 0.3)
        page.claimed = timezone.now() - timedelta(seconds=seconds)
        answer = self.kind.simulated_answer(page, [self.opinion_of(item) for item in page.order])
        self.page = assignments.submit(page, answer, "" if self.careless else page.asked)
        return page


class Crowd:
    """Each of its two ways of working yields the pages as they are answered."""

    def __init__(self, study: Study, simulation: Simulation, seed: int, has_careless: bool) -> None:
        self.study, self.simulation, self.seed = study, simulation, seed
        self.has_careless, self.numbers = has_careless, count(1)

    def newcomer(self) -> SimulatedRater | None:
        """None if there is no page for them, or no hope that they would count."""
        number, excluded = next(self.numbers), self.study.raters.filter(excluded=True)
        if number > CARELESS_EVERY and excluded.count() > 0.8 * (number - 1):
            self.study.log("Stopped early, because the rules exclude nearly every rater.")
            return None
        if (one := SimulatedRater(self, number)).page:
            return one
        one.rater.delete()
        return None

    def one_by_one(self) -> Iterator[Assignment]:
        while one := self.newcomer():
            while one.page:
                yield one.answer(one.page)

    def in_turns(self) -> Iterator[Assignment]:
        """A page each, and then the study learns. Others join when these have nothing left."""
        study, kind = self.study, kind_of(self.study)
        first = (self.newcomer() for _ in range(min(study.quota, LEAST_VOTES)))
        raters = list(filter(None, first))
        while any(one.page for one in raters):
            yield from (one.answer(one.page) for one in raters if one.page)
            kind.catch_up(study)
            if kind.is_complete(study):
                break
            for one in raters:
                one.page = one.page or assignments.resume(one.rater)
            if not any(one.page for one in raters):
                raters += filter(None, [self.newcomer()])
        if not kind.is_complete(study):
            kind.recount(study, [])  # once it is closed, which settles what is left
        for one in raters:  # the study has ended, so they leave the page in their hands
            if one.page:
                one.page.task.delete()
                assignments.finish(one.rater, one.page.number - 1)
