"""A study can be watched and stopped early, and once closed it is final."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from evaluation.crowd import assignments, recruiting, reviewing
from evaluation.crowd.payments import payments
from evaluation.exports.catalog import describe, export
from evaluation.models import Item, Study
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.simulate import simulate
from pipeline.errors import UserError
from tests.evaluation.support import (
    Visitor,
    answer_all,
    claim,
    launch,
    let_leases_lapse,
    results_of,
    start,
)
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db
ALL, NONE = [1] * 6, [0] * 6


def tables(study):
    results = results_of(Study.objects.get(pk=study.pk))
    return [b"".join(export(results, name)) for name in ("votes", "scores", "comparisons")]


def change(client, study, what):
    client.post(reverse("evaluation:status", args=[study.pk]), {"change": what})
    study.refresh_from_db()


def page_of(client, study, name="results"):
    return client.get(reverse(f"evaluation:{name}", args=[study.pk])).text


def test_pages_sent_after_the_close_are_kept_and_paid_but_change_nothing(admin_client, categories):
    study = launch(quota=9, rules=["speeder"])
    answer_all(study)
    first = claim(study)
    first.claimed = first.claimed.replace(year=2000)
    in_hand = [assignments.submit(first, NONE), claim(study)]
    change(admin_client, study, "close")
    final = tables(study)
    for page in in_hand:  # which still take the study for open, as in a race with the close
        assert assignments.submit(page, ALL) is None
    change(admin_client, study, "close")
    assert tables(study) == final
    assert [row[3] for row in payments(study)] == [3, 2, 1]
    assert "2 more pages came after the close" in describe(results_of(study))
    assert "so not counted: 2" in page_of(admin_client, study, "study")


def test_winding_down_waits_for_the_pages_in_hand_and_gives_no_more(admin_client, study):
    visitor, slow = start(study), claim(study)
    change(admin_client, study, "wind-down")
    assert "2 pages in raters’ hands will still count" in page_of(admin_client, study)
    assert Visitor(visitor.path).photos  # a reload does not lose the page
    assert study.completion_code in visitor.submit(photo=1).html
    let_leases_lapse()
    assignments.submit(slow, ALL)
    assert (study.answers().count(), study.assignments.count(), study.is_closing) == (1, 2, False)


def test_an_admin_can_stop_waiting(study):
    page = claim(study)
    lifecycle.close_study(study, wait=True)
    lifecycle.close_study(study)
    assignments.submit(page, ALL)
    assert not study.answers().exists()


def test_a_page_that_is_handed_out_in_a_race_with_the_close_does_not_count(study):
    rater = recruiting.enrol(Study.objects.get(), "open", "")
    lifecycle.close_study(study, wait=True)
    assignments.submit(assignments.resume(rater), ALL)
    assert (study.is_closing, study.answers().count()) == (False, 0)


@pytest.mark.parametrize("kind", ["rating", "cleanup"])
def test_reopening_counts_what_came_meanwhile(categories, kind):
    lifecycle.open_study(study := create_from_options("s", kind))
    page = claim(study)
    lifecycle.close_study(study)
    assignments.submit(page, [1] * len(page.order))
    assert not results_of(study).clicks.clicked.any()
    lifecycle.open_study(study)
    assert results_of(study).clicks.clicked.sum() == len(page.order)


@pytest.fixture
def lopsided():
    """An open study for ten raters, who all tick just the picks of “ours”; and their answer."""
    for name in ("balloon", "sailboat", "toadstool", "tulip", "lighthouse"):
        photos = list((category := make_category(name, 6, scene="tulip")).pool())
        make_run(category, "ours", photos[:3])
        make_run(category, "theirs", photos[3:])
    study = launch(quota=10)
    good = set(Item.objects.filter(picks__arm__label="ours").values_list("pk", flat=True))
    return study, lambda item: int(item in good)


def test_a_crossed_boundary_says_what_closing_saves_and_the_rule_stays(admin_client, lopsided):
    study, answer = lopsided
    answer_all(study, answer)
    assert "an interval needs more raters" in page_of(admin_client, study)
    for _ in range(3):
        answer_all(study, answer)
    for name in ("results", "verdict"):
        page = page_of(admin_client, study, name)
        assert "“ours” leads" in page
        assert "can be closed now, which saves 30 of its 50 pages" in page
    while_open = tables(study)
    change(admin_client, study, "close")
    assert tables(study) == while_open
    assert "closed early, after 20 of 50 planned pages" in describe(results_of(study))
    assert results_of(simulate(study)).watch is None


def test_only_a_study_that_ends_as_it_was_planned_gets_the_fixed_test(study):
    raters = [answer_all(study) for _ in range(2)]
    assert results_of(study).watch
    lifecycle.close_study(study)
    reviewing.review(raters[0], True, "Took part twice", "admin")
    assert results_of(study).watch is None
    assert "excluded or restored 1 rater after the close" in describe(results_of(study))
    lifecycle.open_study(study)
    answer_all(study)
    lifecycle.close_study(study)
    assert "beyond its plan 1 time after answers had come" in describe(results_of(study))


def test_a_quota_that_is_raised_after_the_close_waits_for_the_reopening(study, capsys):
    for _ in range(2):
        answer_all(study)
    lifecycle.close_study(study)
    final = tables(study)
    call_command("study", "status", study.name, "--raters", "5")
    assert "Reopening will raise the quota to 5" in capsys.readouterr().err
    assert (tables(study), study.quota) == (final, 2)
    lifecycle.open_study(study)
    assert (study.pages_planned(), study.extensions, study.next_quota) == (15, 1, None)


@pytest.mark.parametrize("sent", [False, True])
def test_winding_down_ends_as_planned_only_if_the_last_pages_come(categories, sent):
    answer_all(study := launch(quota=2, categories=categories[:1]))
    page = claim(study)
    lifecycle.close_study(study, wait=True)
    with pytest.raises(UserError, match="stop waiting first"):
        lifecycle.delete_study(study)
    if sent:
        assignments.submit(page, ALL)
    let_leases_lapse()
    assert (results_of(Study.objects.get()).watch is None) == sent


def test_a_closed_study_of_one_rater_gives_their_interval(admin_client, lopsided):
    answer_all(*lopsided)
    lifecycle.close_study(lopsided[0])
    assert ", for one rater only)" in page_of(admin_client, lopsided[0])
