import pytest
from django.core.management import call_command

from evaluation.crowd import assignments
from evaluation.kinds.boxes import consensus
from evaluation.kinds.rating.kind import Rating
from evaluation.models import BoxConsensus, Flag, Pick, Study
from evaluation.studies import lifecycle
from evaluation.studies.progress import progress_of
from evaluation.studies.simulate import launch_rehearsal, simulate
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Box, Job
from tests.evaluation.kinds.support import launch as launch_kind
from tests.evaluation.support import Visitor, answer_all, launch, link_of, results_of
from tests.support import make_category, make_run, work_off


def votes(study):
    """Each answer by rater and photo name, whatever order they were shown in."""
    names = dict(Pick.objects.filter(arm__study=study).values_list("item", "item__name"))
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
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(study, report=interrupt)
    assert Study.every.get() == study


def test_the_lead_goes_to_the_first_method(db):
    category = make_category("tulip", 60)
    make_run(category, "alpha", category.pool()[:30])
    make_run(category, "omega", category.pool()[30:])
    original = launch(quota=9)
    level, ahead = (results_of(simulate(original, lead)).rates.difference(0, 1) for lead in (0, 30))
    assert ahead.value - 0.7 * level.value == pytest.approx(0.3, abs=0.08)


def test_one_seed_gives_the_same_votes_however_pages_are_dealt(study, monkeypatch):
    monkeypatch.setattr(Rating, "page_size", 4)
    assert (
        votes(simulate(study, seed=1)) == votes(simulate(study, seed=1)) != votes(simulate(study))
    )


def test_rehearsal_ends_when_the_rules_exclude_everybody(categories):
    copy = simulate(launch(rules=["speeder"], least_seconds=600, pages_per_rater=1))
    assert copy.events.filter(text__startswith="Stopped early")


def test_the_page_starts_one_job_however_often_it_is_asked(study, admin_client):
    first, second = (admin_client.post(f"/studies/{study.pk}/rehearse/").url for _ in range(2))
    assert first == second
    assert "Answering pages" in admin_client.get(first).text
    assert first in admin_client.get("/studies/").text
    work_off()
    copy = Study.objects.get(simulated=True)
    assert copy.answers().count() == 6
    assert admin_client.get(first).url == f"/studies/{copy.pk}/results/"


def test_a_cancelled_rehearsal_leaves_no_copy_and_its_retry_makes_one(study, monkeypatch):
    job, submit = launch_rehearsal(study), assignments.submit
    with monkeypatch.context() as patch:
        patch.setattr(assignments, "submit", lambda *given: queue.cancel(job) or submit(*given))
        work_off(job)
    assert (job.status, Study.every.count()) == ("cancelled", 1)
    queue.retry(job)
    work_off(job)
    assert (job.status, job.study.answers().count(), Study.every.count()) == ("done", 6, 2)


def test_deleting_a_study_takes_its_waiting_rehearsal_along(study):
    launch_rehearsal(study)
    lifecycle.close_study(study)
    lifecycle.delete_study(study)
    assert not Job.objects.filter(status__in=Job.ACTIVE).exists()


def test_simulated_boxes_agree_but_never_reach_retraining(categories):
    copy = simulate(launch_kind("boxes", quota=10, photos=2))
    states = BoxConsensus.objects.filter(item__category__study=copy).values_list("state", flat=True)
    assert list(states) == ["boxed"] * 6
    assert dict(progress_of(copy).flags) == {Flag.UNIFORM: 1, Flag.SPEEDER: 1}
    assert not Box.objects.exists()


def test_only_a_real_study_offers_its_boxes_for_retraining(categories, admin_client):
    original = launch_kind("boxes", quota=1)
    assert "ready for" in admin_client.get(f"/studies/{original.pk}/results/").text
    rehearsal = admin_client.get(f"/studies/{simulate(original).pk}/results/").text
    assert "photos are settled" in rehearsal
    assert "ready for" not in rehearsal


def test_a_ruling_in_a_rehearsal_hides_no_photo_from_a_real_study(categories):
    original = launch_kind("boxes", quota=1)
    with pytest.raises(UserError, match="compares no methods"):
        simulate(original, lead=5)
    consensus.rule(simulate(original).items.first(), [])
    assert launch_kind("boxes", "Again").items.count() == original.items.count()
