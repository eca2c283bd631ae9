import shutil

import pytest

from pipeline.imports import originals
from pipeline.imports.images import store_image
from pipeline.imports.launch import launch_path
from pipeline.jobs import execution, queue
from pipeline.models import Category, Chunk, Photo
from pipeline.vision.fingerprint import find_copies
from tests.importing import COPIES, add, pools, reasons, write
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("order", ["pk", "-pk"])
def test_the_largest_copy_and_first_twin_stay_in_any_chunk_order(tmp_path, order, monkeypatch):
    monkeypatch.setattr(originals, "FILES_A_CHUNK", 1)
    job = launch_path(write(tmp_path, COPIES), "fox")
    while chunk := Chunk.objects.filter(status="waiting").order_by(order).first():
        execution.perform(chunk.pk, "test")
    assert pools() == {"fox": ["2-other.jpg", "3-large.jpg"]}
    assert reasons(job, "repeated") == {
        "1-small.jpg": "It is a resized or recompressed copy of 3-large.jpg.",
        "4-twin.jpg": "It is the same file as 2-other.jpg.",
    }


def test_adding_the_same_source_again_adds_nothing(tmp_path):
    add(write(tmp_path, COPIES), "fox")
    before = list(Photo.objects.values())
    assert add(tmp_path, "FOX").totals == {"added": 0, "repeated": 4, "skipped": 0}
    assert list(Photo.objects.values()) == before


def test_later_photos_follow_the_pool_and_never_displace_it(tmp_path):
    add(write(tmp_path / "a", {"z.jpg": COPIES["1-small.jpg"]}), "fox")
    add(write(tmp_path / "b", COPIES), "fox")
    assert pools() == {"fox": ["z.jpg", "2-other.jpg"]}


def test_pooling_that_fails_half_way_ends_the_same_when_retried(tmp_path, monkeypatch):
    def record_once(outcomes):
        monkeypatch.setattr("pipeline.imports.pools.record", None)
        originals.record(outcomes)

    monkeypatch.setattr("pipeline.imports.pools.ROWS_A_WRITE", 2)
    monkeypatch.setattr("pipeline.imports.pools.record", record_once)
    job = add(write(tmp_path, COPIES), "fox")
    assert (job.status, Photo.objects.count()) == ("failed", 2)
    monkeypatch.undo()
    queue.retry(job)
    work_off(job)
    assert [(p.source, p.position) for p in Category.objects.get().pool()] == [
        ("2-other.jpg", 2),
        ("3-large.jpg", 3),
    ]


def test_two_imports_that_pool_at_once_add_each_photo_once(tmp_path, monkeypatch):
    def overtaken(*arguments, **options):
        monkeypatch.undo()
        add(tmp_path, "fox")
        return find_copies(*arguments, **options)

    monkeypatch.setattr("pipeline.imports.repeats.find_copies", overtaken)
    assert add(write(tmp_path, COPIES), "fox").totals["added"] == 0
    assert pools() == {"fox": ["2-other.jpg", "3-large.jpg"]}


def test_an_uploaded_pick_joins_the_pool_only_when_it_is_added(tmp_path):
    fox = Category.objects.create(name="fox")
    pick = fox.photos.create(image=store_image(picture(1)), source="mine/fox/1.jpg", pooled=False)
    assert pools() == {"fox": []}
    add(write(tmp_path, {"a.jpg": picture(1)}), "fox")
    assert (list(pick.category.pool()), pools()) == ([pick], {"fox": ["a.jpg"]})


def test_a_users_photos_never_join_the_drawn_sample(tmp_path):
    work_off(launch_path(write(tmp_path / "a", {"a.jpg": picture(1)}), "fox", is_sample=True))
    add(write(tmp_path / "b", {"b.jpg": picture(2)}), "fox")
    assert pools() == {"fox": ["b.jpg"], "fox (sample)": ["a.jpg"]}


def test_a_sample_that_ends_late_needs_no_folder_and_joins_no_users_category(tmp_path):
    sample = launch_path(write(tmp_path / "a", {"a.jpg": picture(1)}), "fox", is_sample=True)
    shutil.rmtree(tmp_path / "a")
    queue.cancel(sample)
    add(write(tmp_path / "b", {"b.jpg": picture(2)}), "fox")
    queue.retry(sample)
    work_off(sample)
    assert pools() == {"fox": ["b.jpg"], "fox (sample)": ["a.jpg"]}
