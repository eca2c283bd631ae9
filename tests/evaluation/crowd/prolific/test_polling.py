import pytest

from evaluation.crowd import payments, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.crowd.prolific import api, drafts, recruitment, submissions
from evaluation.crowd.prolific.standing import Standing
from evaluation.models import Rater
from evaluation.studies import lifecycle
from pipeline.errors import UserError
from tests.evaluation.crowd.prolific.support import (
    arrive,
    calls,
    go_back,
    lose_the_answer,
    poll,
    publish,
    take_part,
)
from tests.evaluation.support import launch

STOPS = {"COMPLETED": "STOP", "PAUSED": "PAUSE"}


def status_there(prolific, listing):
    return prolific.studies[listing.prolific_id]["status"]


def exclude(participant):
    reviewing.review(Rater.objects.get(participant=participant.id), True, "Careless", "me")


@pytest.mark.parametrize("leaves", ["give_back", "time_out"])
def test_a_leavers_place_goes_to_their_replacement_before_any_poll(prolific, listing, leaves):
    take_part(prolific, listing)
    leaver, visitor = arrive(prolific, listing)
    visitor.start().submit(photo=1)
    getattr(leaver, leaves)()
    take_part(prolific, listing)
    assert not visitor.submit(photo=1).photos
    assert listing.study.completion_code not in visitor.html
    assert (listing.study.answers().count(), listing.study.is_full()) == (6, True)


def test_a_returned_raters_answers_leave_every_result_even_after_the_close(prolific, listing):
    participant = take_part(prolific, listing)
    lifecycle.close_study(listing.study)
    participant.give_back()
    poll(listing)
    assert not listing.study.answers(everyone=True).exists()
    assert participant.rewards == 0


def test_a_timed_out_raters_answers_count_until_somebody_takes_the_place(prolific, listing):
    participant, visitor = arrive(prolific, listing)
    visitor.start().submit(photo=1)
    participant.time_out()
    assert poll(listing).study.answers().count() == 1


def test_finishers_are_approved_once_and_then_polling_ends(prolific, listing):
    finishers = [take_part(prolific, listing) for _ in range(2)]
    prolific.intercept("POST", "submissions/.*/transition", lose_the_answer)
    assert "did not answer" in poll(listing).problem
    for _ in range(2):
        listing = poll(listing)
    assert [one.rewards for one in finishers] == [1, 1]
    assert (len(calls(prolific, "transition/")), listing.problem) == (3, "")
    assert not any(job.is_active for job in listing.pollings.all())


def test_a_code_that_was_passed_around_is_not_approved(prolific, listing):
    cheat, visitor = arrive(prolific, listing)
    visitor.start()
    cheat.complete(listing.study.completion_code)
    submissions.approve_all(listing)
    assert (poll(listing).unfinished, cheat.status) == (1, "AWAITING REVIEW")


def test_failed_checks_wait_for_one_step_and_nobody_is_rejected(prolific, categories):
    listing = publish(launch(instruction_checks=True))
    participant, visitor = arrive(prolific, listing)
    visitor.start()
    while visitor.photos:
        visitor.submit(photo=1, reply="Apple" if "choose “Chair”" in visitor.html else "Chair")
    go_back(participant, visitor)
    assert (Standing(poll(listing)).to_approve, participant.status) == (1, "AWAITING REVIEW")
    lifecycle.close_study(listing.study)
    with pytest.raises(UserError, match="Pay the 1 rater"):
        lifecycle.delete_study(listing.study)
    submissions.approve_all(listing)
    poll(listing)
    assert participant.rewards == 1
    lifecycle.delete_study(listing.study)


def test_nobody_is_approved_unasked_if_the_admin_said_so(prolific, study):
    listing = publish(study, approves=False)
    participant = take_part(prolific, listing)
    assert (Standing(poll(listing)).to_approve, participant.rewards) == (1, 0)


@pytest.mark.parametrize("on_last_page", [False, True])
def test_a_finisher_whom_prolific_timed_out_counts_and_is_owed_the_reward(
    prolific, listing, on_last_page
):
    participant, visitor = arrive(prolific, listing)
    visitor.start().submit(photo=1).submit(photo=1)
    if not on_last_page:
        visitor.finish()
    participant.time_out()
    poll(listing)
    visitor.finish()
    take_part(prolific, listing)
    listing = poll(listing)
    assert [one.participant for one in Standing(listing).finished_too_late] == [participant.id]
    assert (listing.study.is_full(), status_there(prolific, listing)) == (True, "PAUSED")
    payments.set_finishers_bonus(listing.study, 150)
    assert [one.bonus for one in payments.finishers(listing.study)] == [300, 150]
    with pytest.raises(UserError, match="holds their reward"):
        payments.set_bonus(payments.finishers(listing.study)[0], 50)


def test_pausing_and_closing_follow_and_those_inside_may_finish(prolific, listing):
    (first, working), (second, reading) = (arrive(prolific, listing) for _ in range(2))
    working.start()
    lifecycle.pause_study(listing.study)
    assert status_there(prolific, listing) == "PAUSED"
    assert go_back(first, working.finish()) == go_back(second, reading.start().finish())
    lifecycle.raise_quota(listing.study, 3)
    lifecycle.open_study(listing.study)
    assert recruitment.shortfall(poll(listing)) == 1


def test_a_close_that_could_not_be_passed_on_is_passed_on_later(prolific, listing):
    prolific.intercept("POST", "transition", lambda perform: (503, {}))
    lifecycle.close_study(listing.study)
    assert status_there(prolific, listing) == "ACTIVE"
    assert poll(listing).status == "COMPLETED"


def test_resuming_restarts_our_own_pause_but_not_one_made_on_prolific(prolific, listing):
    lifecycle.pause_study(listing.study)
    lifecycle.open_study(listing.study)
    assert status_there(prolific, listing) == "ACTIVE"
    prolific.studies[listing.prolific_id]["status"] = "PAUSED"
    assert poll(listing).status == "PAUSED"


def test_exclusions_are_made_up_within_the_allowance_and_then_offered(prolific, study):
    listing = publish(study, spare=1)
    for participant in [take_part(prolific, listing) for _ in range(2)]:
        exclude(participant)
    listing = poll(listing)
    assert (listing.places, Standing(listing).shortfall) == (3, 1)
    balance = prolific.balance
    for _ in range(2):
        drafts.add_places(listing, 4, api.cost(150, 1))
    assert (balance - prolific.balance, Standing(poll(listing)).shortfall) == (200, 0)


def test_no_place_is_bought_for_somebody_who_is_about_to_return_theirs(prolific, categories):
    listing = publish(launch(quota=1, practice=True, rules=["failed-practice"]), spare=5)
    participant, visitor = arrive(prolific, listing)
    visitor.start().submit(photo=1).submit(photo=1)
    assert poll(listing).places == 1
    go_back(participant, visitor)
    assert poll(listing).places == 1


def test_every_page_of_submissions_is_read(prolific, categories, monkeypatch):
    monkeypatch.setattr(api, "PAGE_SIZE", 2)
    listing = publish(launch(quota=5))
    for _ in range(5):
        prolific.accept(listing.prolific_id)
    assert poll(listing).arriving == 5


@pytest.mark.parametrize("status", ["COMPLETED", "PAUSED"])
def test_spare_places_never_undo_a_stop_made_on_prolific(prolific, study, status):
    listing = publish(study, spare=2)
    exclude(take_part(prolific, listing))
    api.post(f"studies/{listing.prolific_id}/transition/", action=STOPS[status])
    assert (poll(listing).places, status_there(prolific, listing)) == (2, status)


def test_spare_places_are_for_exclusions_and_a_closed_study_buys_none(prolific, study):
    listing = publish(study, spare=3)
    lifecycle.raise_quota(study, 5)
    assert (poll(listing).places, Standing(listing).shortfall) == (2, 3)
    lifecycle.close_study(study)
    with pytest.raises(UserError, match="Nothing was bought"):
        drafts.add_places(listing, 5, api.cost(150, 3))


def test_nothing_is_deleted_while_somebody_is_unpaid_or_prolific_recruits(prolific, listing):
    participant, rater = take_part(prolific, listing), Rater.objects.get()
    with pytest.raises(UserError, match="Pay the 1 rater"):
        erase_rater(rater, "me")
    prolific.intercept("POST", "transition", lambda perform: (503, {}))
    lifecycle.close_study(listing.study)
    with pytest.raises(UserError, match="has not stopped on Prolific"):
        lifecycle.delete_study(listing.study)
    poll(listing)
    payments.set_bonus(rater, 10)
    with pytest.raises(UserError, match="Pay the 1 rater"):
        lifecycle.delete_study(listing.study)
    payments.cancel_unpaid_bonuses(listing.study)
    lifecycle.delete_study(listing.study)
    assert participant.rewards == 1
