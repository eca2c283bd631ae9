"""Whatever happens to a study, whoever has done their share gets the receipt and keeps it."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from evaluation.crowd import payments, places, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.crowd.prolific import submissions
from evaluation.crowd.states import State, last_page, state_of, with_states
from evaluation.models import Rater, Study
from evaluation.studies import lifecycle, progress
from pipeline.errors import UserError
from tests.evaluation.support import Visitor, assert_slots_add_up, launch, link_of, start

ROUTES = ["", "?PROLIFIC_PID=a"]


@pytest.fixture
def wait():
    """Moves the clock on by so many minutes."""
    real, ahead = timezone.now, [timedelta()]
    with patch.object(timezone, "now", lambda: real() + sum(ahead, timedelta())):
        yield lambda minutes: ahead.append(timedelta(minutes=minutes))


def state(study):
    rater = Study.objects.get(pk=study.pk).raters.get()
    return state_of(rater, last_page(rater))


@pytest.mark.parametrize("query", ROUTES)
def test_the_last_page_sent_in_a_pause_gets_the_receipt(study, query):
    visitor = start(study, query).submit(photo=1).submit(photo=1)
    lifecycle.pause_study(study)
    assert study.completion_code in visitor.submit(photo=1).html
    assert state(study) == State.FINISHED


@pytest.mark.parametrize("query", ROUTES)
@pytest.mark.parametrize("sends", [True, False])
def test_whoever_is_told_at_the_close_that_they_finished_stays_finished(study, query, sends):
    visitor = start(study, query).submit(photo=1)
    second_page = visitor.path
    lifecycle.close_study(study)
    visitor.submit(photo=1) if sends else visitor.open(second_page)
    assert study.completion_code in visitor.html
    lifecycle.open_study(study)
    assert "<form" not in visitor.open(visitor.path).html
    assert not visitor.open(visitor.path, {}).photos
    assert not visitor.open(second_page).photos
    assert state(study) == State.FINISHED


@pytest.mark.parametrize("query", ROUTES)
def test_a_close_that_a_rater_never_noticed_costs_them_nothing(study, wait, query):
    visitor = start(study, query).submit(photo=1)
    lifecycle.close_study(study)
    wait(600)
    lifecycle.open_study(study)
    assert state(study) == State.WORKING
    assert "your 3 pages are saved" in visitor.finish().html
    assert not study.answers().filter(late=True)


@pytest.mark.parametrize("then", ["looks", "sends", "is excluded"])
def test_a_paid_rater_who_left_long_before_the_close_gets_no_code(study, wait, then):
    visitor = start(study, ROUTES[1]).submit(photo=1)
    wait(60)
    lifecycle.close_study(study)
    if then == "is excluded":
        reviewing.review(study.raters.get(), True, "Too quick", "")
    visitor.submit(photo=1) if then == "sends" else visitor.open(visitor.path)
    assert "return your submission" in visitor.html
    assert state(study) == State.DROPPED


@pytest.mark.parametrize("pages_before", [1, 2])
def test_a_slow_page_after_the_close_is_paid_if_it_was_in_hand_or_the_last(
    study, wait, pages_before
):
    visitor = start(study, ROUTES[1])
    for _ in range(pages_before):
        visitor.submit(photo=1)
    wait(60 if pages_before == 2 else 1)
    lifecycle.close_study(study)
    wait(60)
    assert study.completion_code in visitor.submit(photo=1).html


@pytest.mark.parametrize("query", ROUTES)
@pytest.mark.parametrize("sends", [True, False])
def test_leases_and_timers_stand_still_in_a_pause(study, wait, query, sends):
    visitor = start(study, query)
    wait(2)
    lifecycle.pause_study(study)
    wait(600)
    visitor.submit(photo=1) if sends else visitor.open(visitor.path)
    assert visitor.heading == "This study is paused"
    assert progress.progress_of(study).dropouts == 0
    lifecycle.open_study(study)
    wait(1)
    assert progress.progress_of(study).dropouts == 0
    visitor.open(visitor.path).finish()
    (row,) = payments.payments(study)
    assert row[3:5] == [3, 2 if sends else 3]
    assert not study.answers().filter(late=True)


def test_working_on_through_a_pause_is_not_taken_for_haste(study, wait):
    visitor = start(study)
    lifecycle.pause_study(study)
    wait(1)
    visitor.submit(photo=1)
    assert not study.answers().get().hasty


class World:
    """A study, and browsers that each stay on the page where they were left."""

    def __init__(self, wait, share):
        self.study, self.wait, self.share = launch(quota=2, pages_per_rater=share), wait, share
        self.browsers, self.finished, self.cut_short = {}, {}, set()

    def rater(self, name):
        token = name in self.browsers and self.browsers[name].client.cookies.get("rater")
        return Rater.objects.filter(token=token.value).first() if token else None

    def step(self, action, name):
        rater = self.rater(name)
        if action in lifecycle.CHANGES:
            with pytest.raises(UserError) if self.cannot(action) else transaction.atomic():
                lifecycle.CHANGES[action](self.study)
        elif action == "leave":
            self.wait(30)
        elif action in ("join", "go on"):
            self.browse(name, reopen=action == "join")
        elif rater and action in ("exclude", "restore"):
            reviewing.review(rater, action == "exclude", "Testing", "")
        elif rater and action == "erase":
            erase_rater(rater, "")
        elif rater and rater.is_from_platform:
            submissions.set_status(rater, action)
        self.study.refresh_from_db()

    def cannot(self, action):
        return action == "pause" and self.study.status != "open"

    def browse(self, name, reopen):
        link = link_of(self.study) + (f"?PROLIFIC_PID={name}" if name.isupper() else "")
        visitor = self.browsers.get(name) or self.browsers.setdefault(name, Visitor(link))
        if reopen or "<form" not in visitor.html:
            visitor.open(link)
        elif visitor.photos:
            visitor.submit(photo=1)
        while "<form" in visitor.html and 'name="photo"' not in visitor.html:
            if "Thank you" in visitor.html:
                break
            visitor.submit()
        rater = self.rater(name)
        if self.study.completion_code in visitor.html:
            assert rater.finished
        if rater and rater.finished and (rater.excluded or self.study.status == "closed"):
            self.cut_short.add(rater.pk)

    def check(self):
        raters = list(self.study.raters.all())
        assert_slots_add_up()
        for rater, found in with_states(self.study, raters):
            assert found == state_of(rater, last_page(rater))
            answered = rater.assignments.exclude(submitted=None)
            assert rater.finished == self.finished.get(rater.pk, rater.finished)
            if rater.finished:
                self.finished[rater.pk] = rater.finished
                assert answered
            if not rater.counts:
                assert not self.study.answers().filter(rater=rater)
            elif rater.finished:
                in_time = answered.filter(after_close=False)
                assert set(in_time) == set(self.study.answers().filter(rater=rater))
            if rater.is_from_platform and rater.may_work:
                assert rater.finished or answered.count() < self.share
                is_whole = rater.finished and rater.pk not in self.cut_short
                assert not is_whole or answered.count() == self.share

    def fill(self):
        """Whatever has happened, the places that the study then asks for complete it."""
        lifecycle.open_study(self.study)
        self.wait(30)
        for number in range(places.plan(self.study).places):
            html = start(self.study, f"?PROLIFIC_PID=new{number}").finish().html
            assert f"your {self.share} page" in html
        assert self.study.is_full()


ACTIONS = [
    *["go on"] * 6,
    *["join", "leave", "open", "open", *lifecycle.CHANGES],
    *["exclude", "restore", "erase", "RETURNED", "TIMED-OUT"],
]


@settings(
    max_examples=40,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    st.integers(2, 3),
    st.lists(
        st.tuples(st.sampled_from(ACTIONS), st.sampled_from("ABCd")), min_size=12, max_size=30
    ),
)
@example(3, [(action, "A") for action in ("join", "exclude", "go on", "restore", "go on")])
@example(2, [(action, "A") for action in ("join", "leave", "close", "go on")])
def test_any_course_of_events_is_fair_to_every_rater(categories, wait, share, steps):
    cache.clear()  # of the limit on joining
    with transaction.atomic():
        world = World(wait, share)
        for action, name in steps:
            world.step(action, name)
            world.check()
        world.fill()
        world.check()
        transaction.set_rollback(True)
