"""Every paid rater gets the same work, and the places that a study asks for fill it."""

from collections import Counter
from itertools import count

import pytest
from django.core.management import call_command
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evaluation.crowd import assignments, payments, places, recruiting, reviewing
from evaluation.exports.catalog import describe
from evaluation.kinds import kind_of
from evaluation.models import Study
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from tests.evaluation.support import (
    Visitor,
    assert_slots_add_up,
    launch,
    let_leases_lapse,
    link_of,
    results_of,
    start,
)
from tests.support import make_category, make_run

NUMBERS = count()


@pytest.fixture
def five(db):
    for name in "abcde":
        category = make_category(name, 3, scene="tulip")
        make_run(category, "mine", list(category.pool()))


def paid(study, pages=None, answer=lambda item: item % 2):
    """A rater from Prolific, who answers so many pages or else all that they are given."""
    rater = recruiting.enrol(study, "prolific", f"p{next(NUMBERS)}")
    page = assignments.resume(rater)
    while page and (pages is None or page.number <= pages):
        page = assignments.submit(page, [answer(item) for item in page.order])
    return rater


def per_page(study):
    answered = Counter(study.answers().values_list("task", flat=True))
    return [answered[task.pk] for task in study.tasks.all()]


def test_visitors_who_leave_cost_a_real_rater_no_pages(study):
    for name in "xy":
        start(study, f"?PROLIFIC_PID={name}")
    link = link_of(study) + "?PROLIFIC_PID=real"
    waiting = Visitor(link)
    assert waiting.heading == "This study is full"
    assert study.completion_code not in waiting.html
    let_leases_lapse()
    assert "your 3 pages are saved" in waiting.open(link).start().finish().html


def test_a_replacement_gets_the_whole_share_and_every_page_its_quota(five):
    study = launch(quota=2)
    paid(study)
    paid(study, pages=2)
    let_leases_lapse()
    assert (sum(per_page(study)), places.plan(study).places) == (7, 1)
    assert paid(study).assignments.count() == 5
    assert (per_page(study), places.plan(study).places) == ([2] * 5, 0)
    assert study.answers(everyone=True).count() == 12
    assert "1 paid rater who stopped midway and lost their place are left" in describe(
        results_of(study)
    )


def test_a_place_is_taken_from_a_slow_rater_only_when_there_is_no_other(five):
    study = launch(quota=3)
    nearly_done, hardly_begun = paid(study, pages=4), paid(study, pages=1)
    let_leases_lapse()
    paid(study)
    assert not study.replaced_raters()
    paid(study)
    assert list(study.replaced_raters()) == [hardly_begun]
    assert nearly_done.assignments.filter(holding=True).count() == 5


def test_a_replaced_rater_who_comes_back_can_finish_and_be_paid(five):
    study = launch(quota=1)
    slow = paid(study, pages=2)
    let_leases_lapse()
    paid(study)
    assert "your 5 pages are saved" in Visitor(slow.get_absolute_url()).finish().html
    assert per_page(study) == [2] * 5


def test_volunteers_complete_what_a_paid_dropout_left(five):
    study = launch(quota=1)
    paid(study, pages=2)
    let_leases_lapse()
    assert "your 3 pages are saved" in start(study).finish().html
    assert per_page(study) == [1] * 5


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.integers(1, 4), st.integers(1, 5), st.lists(st.integers(0, 4) | st.none(), max_size=5))
def test_the_places_asked_for_fill_the_study_whoever_drops_out(five, quota, share, stops):
    with transaction.atomic():
        study = launch(quota=quota, pages_per_rater=share)
        wanted = places.plan(study).places
        assert wanted == -(-5 * quota // share)
        for stop in stops:
            paid(study, stop)
        let_leases_lapse()
        for _ in range(places.plan(study).places):
            assert paid(study).finished
        assert not paid(study).assignments.exists()
        finishers = payments.finishers(study)
        assert [rater.assignments.count() for rater in finishers] == [share] * wanted
        assert min(per_page(study)) >= quota
        assert sum(per_page(study)) == share * wanted
        transaction.set_rollback(True)


def test_each_category_comes_at_each_place_equally_often_for_paid_raters(five):
    study = launch(quota=5)
    for _ in range(5):
        paid(study)
    assert set(Counter(study.answers().values_list("task", "number")).values()) == {1}


def test_a_cleanup_gives_paid_raters_whole_pages_to_the_last(db):
    category = make_category("tulip", 50)
    make_run(category, "mine", list(category.pool()))
    lifecycle.open_study(
        study := create_from_options("Clean", "cleanup", take="ranking", photos=50)
    )
    assert (places.plan(study).places, places.plan(study).pages) == (3, 2)
    first = paid(study, pages=1)
    study.labels.update(settled=True)
    assert places.plan(study).places == 0
    assert not paid(study).assignments.exists()
    Visitor(first.get_absolute_url()).finish()
    assert [len(page.order) for page in first.assignments.order_by("number")] == [40, 10]


def test_a_page_that_mostly_went_unseen_gets_another_rater(five):
    study = launch(quota=1, pages_per_rater=1)
    page = assignments.resume(recruiting.enrol(study, "open", ""))
    assignments.submit(page, [1, None, None])
    assert study.pages_planned() == 6


def test_only_finishers_are_listed_with_the_code_and_for_approval(five, capsys):
    study = launch(quota=3, completion_code="DONE")
    done, _ = paid(study), paid(study, pages=2)
    rows = [
        dict(zip(payments.PAYMENT_COLUMNS, row, strict=True)) for row in payments.payments(study)
    ]
    assert [(row["state"], row["completion_code"]) for row in rows] == [
        ("finished", "DONE"),
        ("working", ""),
    ]
    payments.set_finishers_bonus(study, 150)
    for wanted, lines in (("approval", ""), ("bonuses", ",1.50")):
        call_command("study", "payments", "Pilot", "--for", wanted)
        assert capsys.readouterr().out == f"{done.participant}{lines}\n"


def test_a_pasted_bonus_is_not_listed_again(five):
    study = launch()
    rater = paid(study)
    payments.set_bonus(rater, 105)
    shown = payments.bonus_lines(study)
    payments.note_bonuses_pasted(study, shown)
    payments.set_finishers_bonus(study, 200)
    assert payments.bonus_lines(study) == [f"{rater.participant},0.95"]
    with pytest.raises(UserError, match="have changed"):
        payments.note_bonuses_pasted(study, shown)
    with pytest.raises(UserError, match="paid more than that"):
        payments.set_bonus(rater, 100)


def test_the_page_says_what_to_buy_without_a_token(admin_client, five):
    study = launch(quota=4, pages_per_rater=2)
    assert admin_client.get(f"/studies/{study.pk}/payments/").context["plan"] == places.Plan(
        10, 2, 2
    )
    quote = admin_client.get(f"/studies/{study.pk}/payments/quote/?reward=0.35&minutes=2").text
    assert "10.50 an hour" in quote
    assert "<strong>3.50</strong>, before" in quote


def test_a_start_that_races_the_close_changes_no_result(five):
    study = launch(quota=1)
    paid(study, pages=3)
    let_leases_lapse()
    newcomer = recruiting.enrol(Study.objects.get(), "prolific", "late")
    lifecycle.close_study(study)
    assert (assignments.resume(newcomer), study.answers().count()) == (None, 3)


def test_a_restored_dropout_still_gives_way(five):
    study = launch(quota=1)
    dropout = paid(study, pages=2)
    for excluded in (True, False):
        reviewing.review(dropout, excluded, "Testing", "")
    let_leases_lapse()
    paid(study)
    assert per_page(study) == [1] * 5


def test_a_page_whose_photos_are_all_erased_is_skipped(five):
    rater = paid(study := launch(quota=1), pages=1)
    for item in study.items.filter(category__tasks=rater.place[-1]):
        kind_of(study).erase(item)
    assert "your 4 pages are saved" in Visitor(rater.get_absolute_url()).finish().html
    assert_slots_add_up()
