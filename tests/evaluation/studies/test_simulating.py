import pytest
from django.core.management import call_command

from evaluation import running
from evaluation.models import Entry, Study
from evaluation.simulating import simulate
from pipeline.errors import UserError
from tests.evaluation.studies.support import Visitor, answer_all, launch, link_of


def votes(study):
    """Each answer by rater and photo name, whatever order they were shown in."""
    names = dict(Entry.objects.filter(arm__study=study).values_list("item", "item__name"))
    return {
        (one.rater.pseudonym, names[item]): vote
        for one in study.answers().select_related("rater")
        for item, vote in zip(one.order, one.answer, strict=True)
    }


def test_simulated_raters_fill_a_marked_copy_and_leave_peoples_votes_alone(
    study, capsys, researcher_client
):
    answer_all(study)
    call_command("study", "simulate", "Pilot")
    copy = Study.objects.get(name=capsys.readouterr().out.strip(), simulated=True)
    assert (study.answers().count(), copy.answers().count()) == (3, 6)
    assert {rater for rater, _ in votes(copy)} == {"simulated-001", "simulated-002"}
    assert "raters are simulated" in researcher_client.get(f"/studies/{copy.pk}/results/").text


def test_no_person_can_join_a_rehearsal(study):
    copy = simulate(study)
    assert Visitor(link_of(copy)).heading == "This study has ended"
    with pytest.raises(UserError, match="people cannot join"):
        running.open_study(copy)


def test_one_seed_gives_the_same_votes(study):
    assert (
        votes(simulate(study, seed=1)) == votes(simulate(study, seed=1)) != votes(simulate(study))
    )


def test_rehearsal_ends_when_the_rules_exclude_everybody(categories):
    copy = simulate(launch(rules=["speeder"], least_seconds=600, pages_per_rater=1))
    assert copy.events.filter(text__startswith="Stopped early")
