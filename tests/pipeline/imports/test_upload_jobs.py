from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from iconic_site.deletion.launch import launch_deletion
from pipeline.imports import picks_job
from pipeline.imports.box_job import launch_box_import
from pipeline.imports.picks_job import launch_picks_upload
from pipeline.jobs import execution, queue, scratch, stages
from pipeline.jobs.waiting import wait
from pipeline.models import Box, Category, Job, Run
from tests.importing import zipped
from tests.mock_web import picture
from tests.support import eventually, make_category, work_off

pytestmark = pytest.mark.django_db
PICKS = zipped({"mine/fox/a.jpg": picture(1), "mine/wren/b.jpg": picture(2)})
BOXES = b"file,x0,y0,x1,y1\ntulip-001.jpg,0,0,1,0.5"


def upload(data=PICKS, **options):
    return launch_picks_upload(BytesIO(data), "picks.zip", **options)


def stored():
    return Run.objects.count(), Category.objects.count()


def after_checking(monkeypatch, event):
    """Let something happen once, between the reading of the picks and their storing."""
    check_file = picks_job.check_file

    def check(*arguments, **options):
        monkeypatch.undo()
        checked = check_file(*arguments, **options)
        event()
        return checked

    monkeypatch.setattr(picks_job, "check_file", check)


def test_real_workers_store_picks_and_boxes_and_free_the_files(workers, researcher_client):
    make_category("tulip", 2)
    picks, boxes = upload(), launch_box_import(BytesIO(BOXES), "boxes.csv", "sky")
    wait([picks, boxes], workers)
    assert "2 picks in 2 categories" in researcher_client.get(picks.get_absolute_url()).text
    assert "Imported 1 box." in researcher_client.get(boxes.get_absolute_url()).text
    assert Box.objects.get().subject == "sky"
    eventually(lambda: not scratch.names(picks.token) + scratch.names(boxes.token))


def test_a_cancelled_upload_stores_nothing_until_it_is_retried(monkeypatch):
    job = upload()
    after_checking(monkeypatch, lambda: queue.cancel(job))
    work_off(job)
    assert (job.status, stored()) == ("cancelled", (0, 0))
    queue.retry(job)
    work_off(job)
    assert (job.status, stored()) == ("done", (2, 2))


def test_a_worker_that_was_given_up_for_dead_stores_nothing_more(monkeypatch):
    def another_worker_does_it():
        execution.release(job.chunks.all())
        execution.perform(job.chunks.get().pk, "another")

    job = upload()
    after_checking(monkeypatch, another_worker_does_it)
    work_off(job)
    assert (job.status, stored()) == ("done", (2, 2))


def test_results_are_undone_if_the_job_cannot_be_marked_done(monkeypatch):
    make_category("tulip", 2)
    jobs = upload(), launch_box_import(BytesIO(BOXES), "boxes.csv")
    monkeypatch.setattr(stages, "stage_times", None)
    work_off(*jobs)
    assert [job.status for job in jobs] == ["failed", "failed"]
    assert (stored(), Box.objects.count()) == ((0, 1), 0)


def test_picks_follow_a_category_that_is_renamed_meanwhile(monkeypatch):
    fox = Category.objects.create(name="fox")
    after_checking(monkeypatch, lambda: Category.objects.update(name="vixen"))
    work_off(upload())
    assert (fox.runs.count(), stored()) == (1, (2, 2))


def test_sending_a_file_again_joins_the_job_that_is_under_way():
    first = upload()
    assert upload() == first
    assert upload(picks=1) != first
    work_off()
    assert upload() != first


def test_an_uploads_page_outlives_its_runs(admin_client):
    job = upload()
    work_off()
    for category in Category.objects.all():
        work_off(launch_deletion(category))
    assert "Its runs have been deleted" in admin_client.get(job.get_absolute_url()).text


def test_a_retry_without_the_file_says_so():
    job = upload()
    scratch.clear(job.token)
    work_off(job)
    assert job.error == "Its file is no longer kept; start again."


@pytest.mark.parametrize(
    ("url", "sentence"),
    [
        ("/runs/upload/", "There is no column category or method in notes.csv"),
        ("/models/boxes/", "There is no column x0 or y0 or x1 or y1 in notes.csv"),
    ],
)
def test_a_bad_file_fails_its_job_and_leads_back_to_the_form(admin_client, url, sentence):
    file = SimpleUploadedFile("notes.csv", b"file\na.jpg")
    job_url = admin_client.post(url, {"file": file, "subject": "sky"}).url
    work_off()
    page = admin_client.get(job_url).text
    assert sentence in page
    assert f'href="{url}">Choose another file' in page
    assert job_url in admin_client.get(url).text


def test_what_can_be_refused_at_once_launches_no_job(admin_client):
    empty, good = SimpleUploadedFile("b.csv", b""), SimpleUploadedFile("p.zip", PICKS)
    assert admin_client.post("/models/boxes/", {"file": empty, "subject": "sky"}).status_code == 400
    assert admin_client.post("/runs/upload/", {"file": good, "picks": 0}).status_code == 400
    assert not Job.objects.exists()
