import pytest

from evaluation.crowd import assignments, quality, recruiting, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.crowd.payments import payments
from evaluation.models import Assignment, Flag, Item, Rater
from evaluation.studies import lifecycle, progress
from evaluation.studies.examples import set_known_answer
from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from tests.evaluation.support import Visitor, answer_all, claim, launch, start

ALL, NONE = [1] * 6, [0] * 6


def careful(item):
    return item % 2


def excluded(study):
    return list(study.raters.order_by("pk").values_list("excluded", flat=True))


def test_speeders_and_all_or_nothing_are_flagged_but_still_count(categories):
    study = launch()
    answer_all(study, careful)
    quick = answer_all(study, careful, seconds=-60)
    everything, nothing = answer_all(study, ALL), answer_all(study, [0] * 5 + [None])
    assert progress.flags(study) == {
        quick.pk: [Flag.SPEEDER],
        everything.pk: [Flag.UNIFORM],
        nothing.pk: [Flag.UNIFORM],
    }
    assert study.answers().count() == 12


@pytest.mark.parametrize("turn", [0, 1, 2])
def test_rule_excludes_only_the_rater_whom_the_others_contradict_whenever_they_came(
    categories, turn
):
    study = launch(rules=["all-or-nothing"], quota=3)
    for at in range(3):
        answer_all(study, ALL if at == turn else careful, seconds=-60)
    assert excluded(study) == [at == turn for at in range(3)]
    assert study.raters.get(excluded=True).reason == "By rule: all-or-nothing answers"
    assert answer_all(study, careful).assignments.count() == 3


@pytest.mark.parametrize("kind", ["cleanup", "rating"])
def test_ticking_everything_is_right_where_everything_belongs(categories, kind):
    lifecycle.open_study(study := create_from_options("s", kind, rules=["all-or-nothing"]))
    for number in range(5):
        page = assignments.resume(recruiting.enrol(study, "open", ""))
        while page:
            page = assignments.submit(page, [int(number != 2)] * len(page.order))
    lifecycle.close_study(study)
    assert excluded(study) == [False, False, True, False, False]


def test_a_right_rater_who_was_outvoted_at_first_is_restored(categories):
    study = launch(rules=["all-or-nothing"])
    for answer in (NONE, NONE, ALL):
        answer_all(study, answer)
    assert excluded(study) == [False, False, True]
    for _ in range(3):
        answer_all(study, ALL)
    assert excluded(study) == [True, True, False, False, False, False]


def test_nobody_is_judged_against_fewer_than_two_others(categories):
    study = launch(rules=["all-or-nothing"])
    answer_all(study, ALL)
    answer_all(study, careful)
    lifecycle.close_study(study)
    assert progress.flags(study) == {}


def test_rule_catches_a_rater_who_has_only_one_page(categories):
    assert answer_all(launch(rules=["speeder"], pages_per_rater=1), seconds=-60).excluded


def test_rules_leave_a_restored_rater_alone(categories):
    rater = answer_all(launch(rules=["speeder"]), seconds=-60)
    reviewing.review(rater, False, "Just quick", "ada")
    quality.apply_rules(rater)
    assert not Rater.objects.get().excluded


def test_exclusion_frees_slots_and_deletes_nothing(categories):
    study = launch(quota=1)
    rater = answer_all(study)
    with pytest.raises(UserError, match="Give a reason"):
        reviewing.review(rater, True, " ", "ada")
    reviewing.review(rater, True, "A bot", "ada")
    assert (study.answers().count(), study.answers(everyone=True).count()) == (0, 3)
    assert claim(study)
    reviewing.review(rater, False, "A person after all", "ada")
    assert study.answers().count() == 3
    assert study.events.last().text == f"Restored {rater}. A person after all"


def test_erasure_leaves_no_trace_of_the_rater(categories):
    study = launch(quota=1)
    rater = answer_all(study)
    reviewing.review(rater, False, "Wrote to us from home", "ada")
    erase_rater(rater, "ada")
    assert not Rater.objects.exists()
    assert not Assignment.objects.exists()
    assert not study.events.filter(text__contains="Wrote to us")
    assert claim(study)


@pytest.mark.parametrize(("failures", "flags"), [(1, []), (2, [Flag.INATTENTIVE])])
def test_two_failed_instruction_checks_raise_a_flag(categories, failures, flags):
    study = launch(instruction_checks=True, least_seconds=0)
    visitor = start(study)
    assert "also answer the question" in visitor.submit(photo=1).html
    for number in (1, 2):
        asked = Assignment.objects.get(number=number).asked
        assert f"choose “{asked}”" in visitor.html
        wrong = next(word for word in quality.CHECK_WORDS if word != asked)
        visitor.submit(photo=1, reply=wrong if number <= failures else asked)
    assert progress.flags(study).get(Rater.objects.get().pk, []) == flags


def test_known_answers_flag_a_rater_and_never_touch_their_pay(categories):
    study = create_from_options("Pilot")
    known = list(Item.objects.filter(name__endswith="001.jpg"))
    for item in known:
        set_known_answer(item, "good")
    lifecycle.open_study(study)
    good = {item.pk for item in known}
    answer_all(study, lambda item: int(item in good))
    wrong = answer_all(study, lambda item: int(item not in good))
    assert progress.flags(study) == {wrong.pk: [Flag.INACCURATE]}
    assert study.completion_code in Visitor(wrong.get_absolute_url()).html
    assert len(list(payments(study))) == 2
