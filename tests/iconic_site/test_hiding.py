"""A deleted category is gone at once, while its rows and files go when nothing else is at work."""

import re

import pytest
from django.utils import timezone

from iconic_site.deletion.launch import launch_deletion
from pipeline.imports.sources import launch_source
from pipeline.jobs import queue
from pipeline.methods import METHODS
from pipeline.models import Category, Chunk, Image, Job, Photo, Run
from pipeline.runs import launch_runs
from pipeline.storage.keeping import keeping_files
from tests.iconic_site.test_deleting import stored
from tests.iconic_site.test_roles import private, study, urls  # noqa: F401
from tests.support import make_category, make_run, work_off, write_photos

pytestmark = pytest.mark.django_db

NAMED = re.compile("(?<!Deleting the category “)zeppelin".encode())


@pytest.fixture
def doomed():
    category = make_category("zeppelin", 6, scene="balloon")
    make_run(category, "mine", category.pool(), picks=3)
    return category


def without_pause(*jobs):
    Chunk.objects.exclude(not_before=None).update(not_before=timezone.now())
    work_off(*jobs)


def test_no_page_shows_it_before_any_worker_has_run(admin_client, urls, doomed):  # noqa: F811
    def pages_naming_it():
        replies = {url: admin_client.get(url) for url in private(urls) if "/admin/" not in url}
        return {url for url, reply in replies.items() if NAMED.search(reply.getvalue())}

    addresses = [one.get_absolute_url() for one in (doomed, doomed.runs.get(), doomed.pool()[0])]
    assert {"/", "/runs/"} <= pages_naming_it()
    launch_deletion(doomed)
    assert pages_naming_it() == set()
    assert {admin_client.get(address).status_code for address in addresses} == {404}


def test_other_jobs_go_on_and_keep_the_files_that_they_add_again(doomed, tmp_path):
    deletion = launch_deletion(doomed)
    write_photos(tmp_path, ["balloon"], 6)
    with keeping_files():  # as any job at work does
        work_off(added := launch_source(str(tmp_path), category="zeppelin"), deletion)
        work_off(run := launch_runs([Category.objects.get()], [METHODS["random"]])[0])
    assert (added.status, run.status, deletion.is_active) == ("done", "done", True)
    without_pause(deletion)
    assert deletion.status == "done"
    assert Photo.every.count() == Category.every.get().pool_size == len(stored()) == 6


def test_the_next_deletion_clears_what_a_stopped_one_left(doomed):
    queue.cancel(launch_deletion(doomed))
    work_off(launch_deletion(make_category("tulip", 2)))
    assert (Category.every.count(), Image.objects.count(), stored()) == (0, 0, set())


def test_an_import_into_it_ends_first(doomed, tmp_path):
    write_photos(tmp_path, ["tulip"], 3)
    added = launch_source(str(tmp_path), category="zeppelin")
    work_off(launch_deletion(doomed), added)
    assert added.status == "done"
    assert (Category.every.count(), Run.objects.count(), stored()) == (0, 0, set())


def test_its_stopped_run_cannot_be_retried(doomed):
    (run,) = launch_runs([doomed], [METHODS["random"]])
    launch_deletion(doomed)
    queue.retry(run)
    assert Job.objects.get(pk=run.pk).status == "cancelled"
