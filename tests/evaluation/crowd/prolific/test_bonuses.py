import re
from datetime import timedelta

import pytest
from django.db.models import F
from playwright.sync_api import expect

from evaluation.crowd import payments
from evaluation.crowd.prolific import bonuses
from evaluation.crowd.prolific.standing import Standing
from evaluation.models import BonusBatch, Rater
from pipeline.errors import UserError
from tests.evaluation.crowd.prolific.support import lose_the_answer, poll, take_part


@pytest.fixture
def finishers(prolific, listing):
    found = [take_part(prolific, listing) for _ in range(2)]
    payments.set_finishers_bonus(listing.study, 105)
    return found


def priced(listing):
    return list(poll(listing).batches.filter(agreed=False).values_list("pk", flat=True))


def pay(listing, batches):
    bonuses.agree(listing, batches)
    return poll(listing).problem


def paid(finishers):
    return [one.bonuses for one in finishers]


def test_a_bonus_is_paid_on_confirmation_once_and_then_only_what_is_added(
    listing, finishers, monkeypatch
):
    monkeypatch.setattr(bonuses, "BATCH_SIZE", 1)
    batches = priced(listing)
    assert paid(finishers) == [[], []]
    pay(listing, batches)
    with pytest.raises(UserError, match="Nothing more was paid"):
        pay(listing, batches)
    payments.set_finishers_bonus(listing.study, 105)
    assert not priced(listing)
    payments.set_bonus(Rater.objects.get(participant=finishers[0].id), 200)
    pay(listing, priced(listing))
    assert paid(finishers) == [[105, 95], [105]]


def test_the_pay_page_follows_a_payment_and_keeps_focus_and_typing(
    listing, finishers, admin_client, page, live_server
):
    def refresh():
        page.evaluate("""() => new Promise((resolve) => {
            const live = document.querySelector("section[hx-get]");
            document.addEventListener("htmx:afterSettle", () => resolve(), { once: true });
            htmx.ajax("GET", live.getAttribute("hx-get"), live);
        })""")

    batches, session = priced(listing), admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/studies/{listing.study.pk}/payments/")
    page.fill("[name=bonus]", "3.5")
    page.get_by_role("button", name="Cancel unpaid bonuses").focus()
    refresh()
    assert page.evaluate("document.activeElement.textContent") == "Cancel unpaid bonuses"
    pay(listing, batches)
    refresh()
    expect(page.get_by_text(re.compile("owed|bulk bonus"))).to_have_count(0)
    assert page.input_value("[name=bonus]") == "3.5"


def test_a_bonus_that_changed_after_its_price_was_shown_is_not_paid(listing, finishers):
    batches = priced(listing)
    payments.set_bonus(Rater.objects.last(), 1)
    with pytest.raises(UserError, match="have changed"):
        pay(listing, batches)
    pay(listing, priced(listing))
    assert paid(finishers) == [[105], [1]]


def test_a_payment_whose_answer_is_lost_is_never_sent_again(prolific, listing, finishers):
    prolific.slow_bonuses = True
    prolific.intercept("POST", "/pay/", lose_the_answer)
    assert "did not answer" in pay(listing, priced(listing))
    bonuses.offer_lost_again(listing)
    assert not priced(listing)
    prolific.settle()
    assert not poll(listing).batches.exists()
    assert paid(finishers) == [[105], [105]]


def test_a_payment_that_never_arrived_can_be_offered_again_later(prolific, listing, finishers):
    prolific.intercept("POST", "/pay/", lambda perform: None)
    assert "did not answer" in pay(listing, priced(listing))
    BonusBatch.objects.update(sent=F("sent") - timedelta(hours=1))
    assert not priced(listing)
    bonuses.offer_lost_again(listing)
    pay(listing, priced(listing))
    assert paid(finishers) == [[105], [105]]


def test_a_refused_payment_stays_owed(prolific, listing, finishers):
    prolific.balance = 0
    assert "refused" in pay(listing, priced(listing))
    prolific.balance = 1000
    pay(listing, priced(listing))
    assert paid(finishers) == [[105], [105]]


@pytest.mark.parametrize("was_priced", [False, True])
def test_a_backup_from_before_the_payment_pays_nothing_again(listing, finishers, was_priced):
    batches = priced(listing)
    backed_up = BonusBatch.objects.get()
    pay(listing, batches)
    Rater.objects.update(bonus_paid=0)
    if was_priced:
        backed_up.save()
        pay(listing, batches)
    assert not priced(listing)
    assert paid(finishers) == [[105], [105]]


def test_a_bonus_paid_on_prolific_after_the_pricing_is_not_paid_again(listing, finishers):
    batches = priced(listing)
    finishers[1].record["bonus_payments"].append(105)
    pay(listing, batches)
    pay(listing, priced(listing))
    assert paid(finishers) == [[105], [105]]


def test_a_later_bonus_cannot_pass_for_a_lost_one(prolific, listing, finishers):
    prolific.intercept("POST", "/pay/", lambda perform: (503, {}))
    pay(listing, priced(listing))
    payments.set_bonus(Rater.objects.first(), 210)
    assert not priced(listing)
    assert Standing(listing).has_unconfirmed_bonuses
