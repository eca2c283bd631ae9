import pytest
from django.core.management import call_command

from evaluation.kinds.rating.kind import Rating
from evaluation.models import Entry, Study
from evaluation.results import Results
from evaluation.studies import lifecycle
from evaluation.studies.simulate import simulate
from pipeline.errors import UserError
from tests.evaluation.support import Visitor, answer_all, launch, link_of
from tests.support import make_category, make_run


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
        lifecycle.open_study(copy)


def test_an_interrupted_rehearsal_leaves_no_copy(study):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(study, on_page=interrupt)
    assert Study.every.get() == study


def test_the_lead_goes_to_the_first_method(db):
    category = make_category("tulip", 60)
    make_run(category, "alpha", category.pool()[:30])
    make_run(category, "omega", category.pool()[30:])
    original = launch(quota=9)
    level, ahead = (Results(simulate(original, lead)).rates.difference(0, 1) for lead in (0, 30))
    assert ahead.value - 0.7 * level.value == pytest.approx(0.3, abs=0.08)


def test_one_seed_gives_the_same_votes_however_pages_are_dealt(study, monkeypatch):
    monkeypatch.setattr(Rating, "page_size", 4)
    assert (
        votes(simulate(study, seed=1)) == votes(simulate(study, seed=1)) != votes(simulate(study))
    )


def test_rehearsal_ends_when_the_rules_exclude_everybody(categories):
    copy = simulate(launch(rules=["speeder"], least_seconds=600, pages_per_rater=1))
    assert copy.events.filter(text__startswith="Stopped early")
