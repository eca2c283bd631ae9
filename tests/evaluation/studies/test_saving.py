import pytest

from evaluation.models import Assignment, Item, Study
from evaluation.studies import saving
from evaluation.studies.simulate import copy_material, launch_rehearsal
from iconic_site.deletion.launch import launch_deletion
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Image
from tests.evaluation.support import answer_all, launch, run_two_methods
from tests.support import work_off

pytestmark = pytest.mark.django_db


def test_a_study_cannot_be_found_and_takes_no_name_until_it_is_whole(admin_client):
    with saving.making(study := Study(name="Pilot")):
        assert "No studies yet" in admin_client.get("/studies/").text
        assert admin_client.get(study.get_absolute_url()).status_code == 404
        saving.require_unused("Pilot")
    assert Study.objects.get(name="Pilot").is_draft


def test_of_two_studies_made_under_one_name_the_later_is_refused():
    with pytest.raises(UserError, match="already"), saving.making(Study(name="Pilot")):
        first = Study.objects.create(name="Pilot")
    assert Study.every.get() == first


def test_what_a_killed_process_left_goes_but_a_study_being_made_stays():
    left, busy = (Study.objects.create(name=name, status="partial") for name in "ab")
    Study.every.filter(pk=left.pk).update(created=left.created - saving.ABANDONED_AFTER)
    with saving.making(new := Study(name="Pilot")):
        assert set(Study.every.all()) == {busy, new}


def test_discarding_a_study_leaves_the_others_whole(monkeypatch):
    monkeypatch.setattr(saving, "ROWS_AT_ONCE", 2)
    run_two_methods()
    kept, doomed = launch("Kept"), launch("Doomed")
    for study in (kept, doomed):
        answer_all(study)
    saving.discard(doomed)
    assert Study.every.get() == kept
    assert (Item.objects.count(), Assignment.objects.count()) == (18, 3)


def killed_midway(job):
    """What a worker leaves when it is killed while it fills a rehearsal."""
    partial = Study.every.create(name="hidden", status="partial", maker=job.pk)
    copy_material(job.original, partial)


def test_a_killed_jobs_half_made_study_stays_until_it_tries_again(study):
    killed_midway(job := launch_rehearsal(study))
    saving.discard_abandoned()
    assert Study.every.count() == 2
    work_off(job)
    assert set(Study.every.all()) == {study, job.study}


def test_a_cancelled_rehearsal_keeps_no_deleted_photo(study, categories):
    killed_midway(job := launch_rehearsal(study))
    queue.cancel(job)
    saving.discard(study)
    for category in categories:
        work_off(launch_deletion(category))
    assert (Study.every.count(), Image.objects.count()) == (0, 0)
