import pytest

from pipeline.imports import report
from pipeline.imports.launch import launch_path
from pipeline.imports.searching import launch_search
from pipeline.jobs import execution, queue
from pipeline.models import Category, Chunk
from pipeline.sources.services.base import Search
from tests.importing import add, pools, write
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db


def do_chunks(count):
    for _ in range(count):
        execution.perform(Chunk.objects.filter(status="waiting").earliest("pk").pk, "test")


@pytest.mark.parametrize(
    ("category", "chunks_done"), [("FOX", 0), *(("", count) for count in range(5))]
)
def test_photos_follow_a_category_that_is_renamed_at_any_stage(tmp_path, category, chunks_done):
    Category.objects.create(name="fox")
    job = launch_path(write(tmp_path / "Fox", {"a.jpg": picture(1)}), category)
    do_chunks(chunks_done)
    Category.objects.update(name="vixen")
    Category.objects.create(name="fox")
    work_off(job)
    assert pools() == {"fox": [], "vixen": ["a.jpg"]}
    assert list(report.summary(job)) == ["Adding Fox to vixen: 1 added, 0 repeated, 0 skipped."]


def test_a_report_keeps_the_row_of_a_category_that_is_renamed_later(tmp_path, admin_client):
    job = add(write(tmp_path, {"a.jpg": picture(1)}), "fox")
    Category.objects.update(name="vixen")
    assert ">vixen</a></th>" in admin_client.get(job.get_absolute_url()).text
    assert "vixen,1,a.jpg,added" in "".join(report.table(job))


def test_a_category_that_is_deleted_meanwhile_is_made_again(tmp_path):
    fox = Category.objects.create(name="fox")
    job = launch_path(write(tmp_path, {"a.jpg": picture(1)}), "fox")
    fox.delete()
    work_off(job)
    assert pools() == {"fox": ["a.jpg"]}
    assert job.category_ids == {"fox": Category.objects.get().pk}


def test_a_search_is_not_resumed_into_a_category_that_has_another_name_now(web):
    Category.objects.create(name="fox")
    queue.cancel(first := launch_search("commons", Search("fox", 5)))
    assert launch_search("commons", Search("fox", 5)) == first
    Category.objects.update(name="vixen")
    assert launch_search("commons", Search("fox", 5)) != first
