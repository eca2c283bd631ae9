"""The addresses here are only written into requests; nothing is sent to them."""

import re
from datetime import timedelta
from itertools import count, islice

import pytest
from django.core import signing
from django.db.models import F
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from evaluation.crowd import joins, puzzles
from evaluation.crowd.invitations import invite
from evaluation.models import Join
from evaluation.studies import lifecycle
from tests.evaluation.support import Visitor, launch, link_of, run_two_methods

HALL, ELSEWHERE = "11.0.0.1", "12.0.0.1"


@pytest.fixture(autouse=True)
def _cheap(monkeypatch):
    monkeypatch.setattr(joins, "LEAST_TRIES", 256)
    monkeypatch.setattr(joins, "MOST_TRIES", 256 * 512)


@pytest.fixture
def study(categories):
    """Its code decides which addresses share a group."""
    study = launch()
    study.code = "fixed"
    study.save()
    return study


@pytest.fixture(autouse=True)
def _fixed_key(settings):
    settings.SECRET_KEY = "fixed"


def proof_of(text):
    seed, tries = text.split(":")[:2]
    numbers = islice(filter(puzzles.Puzzle(seed, int(tries), text).is_solved_by, count()), 8)
    return ",".join([text, *map(str, numbers)])


def proof_on(html):
    return proof_of(re.search('data-puzzle="(.*?)"', html)[1])


def fresh_proof(study, address=HALL):
    return proof_on(Visitor(link_of(study), REMOTE_ADDR=address).html)


def gets_in(study, address=HALL, proof=""):
    response = Client(REMOTE_ADDR=address).post(link_of(study), {"consent": "on", "proof": proof})
    assert response.status_code in (302, 429)
    return response.status_code == 302


def have_joined(study, address, times, *, proven=False):
    group, now = joins.group_of(study, address), timezone.now()
    seeds = (f"{address} {at}" if proven else None for at in range(times))
    Join.objects.bulk_create(Join(study=study, time=now, group=group, puzzle=one) for one in seeds)


def test_a_few_join_without_scripts_and_then_a_proof_is_needed(study):
    have_joined(study, HALL, joins.FREE_IN_A_GROUP - 1)
    assert gets_in(study)
    refused = Visitor(link_of(study), REMOTE_ADDR=HALL).submit()
    assert (refused.response.status_code, refused.heading) == (429, "Many people are joining")
    assert study.raters.count() == 1
    assert refused.submit(proof=proof_on(refused.html)).heading == "What to do"
    assert gets_in(study, ELSEWHERE)
    Join.objects.update(time=F("time") - joins.PAUSE)
    assert [gets_in(study), gets_in(study)] == [True, False]


def test_a_flood_without_scripts_stops_no_browser_invitation_or_lab(study):
    have_joined(study, ELSEWHERE, joins.FREE_IN_A_STUDY)
    have_joined(study, "127.0.0.1", 1000)
    assert not gets_in(study)
    assert gets_in(study, proof=fresh_proof(study))
    assert all(gets_in(study, local) for local in ("127.0.0.1", "::1", "192.168.1.9", "fd00::9"))
    invite(study, "Invited")
    link = study.raters.get(participant="Invited").get_absolute_url()
    assert Visitor(link, REMOTE_ADDR=HALL).submit().heading == "What to do"


def test_a_proof_works_once_and_only_whole_in_time_and_for_its_study(study, monkeypatch):
    have_joined(study, HALL, joins.FREE_IN_A_STUDY)
    have_joined(other := launch("Other"), HALL, joins.FREE_IN_A_STUDY)
    proof = fresh_proof(study)
    text, *numbers = proof.split(",")
    wrong = [[], numbers[:7], numbers[:1] * 8, [*numbers, "1"], [*numbers[:7], "-1"], ["x"] * 8]
    wrong += [[*numbers[:7], "9" * 5000], [str(int(one) + 1) for one in numbers]]
    assert not any(gets_in(study, proof=",".join([text, *words])) for words in wrong)
    assert not gets_in(study, proof=proof_of(text.replace(":256:", ":128:")))
    assert not gets_in(other, proof=proof)
    with monkeypatch.context() as patch:
        patch.setattr(signing.TimestampSigner, "timestamp", lambda self: "1")  # in 1970
        stale = fresh_proof(study)
    assert not gets_in(study, proof=stale)
    assert gets_in(study, proof=proof)
    assert not gets_in(study, ELSEWHERE, proof)


def test_a_hall_pays_the_least_and_cheap_proofs_cannot_be_laid_up(study):
    have_joined(study, HALL, joins.FREE_IN_A_GROUP)
    early, hoarded = fresh_proof(study), fresh_proof(study)
    have_joined(study, HALL, 300, proven=True)
    assert ":256:" in fresh_proof(study)
    assert gets_in(study, proof=early)
    Join.objects.exclude(puzzle=None).delete()
    have_joined(study, HALL, 600, proven=True)
    assert not gets_in(study, proof=hoarded)
    assert ":2048:" in fresh_proof(study)
    assert ":256:" in fresh_proof(study, ELSEWHERE)


def test_a_flood_closes_its_own_address_for_an_hour_and_no_other(study):
    have_joined(study, HALL, 6000, proven=True)
    have_joined(study, HALL, joins.FREE_IN_A_GROUP)
    crowded = Visitor(link_of(study), REMOTE_ADDR=HALL).submit()
    assert crowded.heading == "Too many people are joining at once"
    assert ":4096:" in fresh_proof(study, ELSEWHERE)
    Join.objects.update(time=F("time") - timedelta(minutes=61))
    assert gets_in(study)
    assert Join.objects.count() == 1
    lifecycle.close_study(study)
    assert not Join.objects.exists()


def test_the_networks_of_one_ipv6_site_count_together(study):
    have_joined(study, "2600:1:1:1::/64", joins.FREE_IN_A_GROUP)
    assert not gets_in(study, "2600:1:1:ffff::7")
    assert gets_in(study, "2600:1:2::7")


def test_a_browser_solves_the_puzzle_before_or_after_consent(page, live_server, monkeypatch):
    run_two_methods(["tulip"])
    study = launch()
    monkeypatch.setattr(joins, "LEAST_TRIES", 50_000)
    monkeypatch.setattr(joins, "FREE_LOCALLY", 0)
    for group in (None, 7):  # only a visitor from the internet is given the puzzle beforehand
        monkeypatch.setattr(joins, "group_of", lambda *_, group=group: group)
        page.context.clear_cookies()
        page.goto(live_server.url + link_of(study))
        assert page.locator("[name=proof]").count() == (group is not None)
        page.check("[name=consent]")
        page.click("button")
        expect(page.locator("h1")).to_have_text("What to do", timeout=60_000)
    assert study.raters.count() == study.joins.exclude(puzzle=None).count() == 2
