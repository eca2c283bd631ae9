"""`iconic start` brings back nothing that an admin took away."""

import pytest

from evaluation.models import Study
from evaluation.studies import lifecycle
from evaluation.studies.default import open_default_study
from iconic_site.deletion.launch import launch_deletion
from iconic_site.management.missing_runs import launch_missing_runs
from iconic_site.moving.launch import launch_merge
from pipeline.categories.naming import edit_category
from pipeline.errors import UserError
from pipeline.imports.launch import launch_path
from pipeline.models import Category, Run
from tests.evaluation.support import run_two_methods
from tests.importing import add, pools, reasons, write
from tests.mock_web import picture
from tests.support import work_off


def again(folder):
    work_off(job := launch_path(folder, again=True))
    return job


@pytest.fixture
def folder(db, tmp_path):
    again(write(tmp_path, {"cat/1.jpg": picture(1), "fox/2.jpg": picture(2)}))
    return tmp_path


def test_new_photos_follow_a_renamed_category(folder):
    edit_category(Category.objects.get(name="fox"), "vixen", "", "")
    again(write(folder, {"fox/3.jpg": picture(3)}))
    assert pools() == {"cat": ["cat/1.jpg"], "vixen": ["fox/2.jpg", "fox/3.jpg"]}


def test_merged_categories_stay_merged(folder):
    work_off(launch_merge(*Category.objects.all()))
    again(folder)
    assert pools() == {"fox": ["fox/2.jpg", "cat/1.jpg"]}


def test_a_deleted_category_stays_away_until_it_is_added(folder):
    work_off(launch_deletion(Category.objects.get(name="fox")))
    for _ in range(2):
        assert "category was deleted" in reasons(again(folder))["fox/2.jpg"]
    assert list(pools()) == ["cat"]
    add(folder)
    assert (reasons(again(folder)), list(pools())) == ({}, ["cat", "fox"])


def test_a_deleted_run_is_made_again_only_for_new_photos(folder):
    launch_missing_runs()
    Run.objects.update(status="done")
    work_off(launch_deletion(Run.objects.get(method="full", category__name="fox")))
    assert launch_missing_runs() == []
    again(write(folder, {"fox/3.jpg": picture(3)}))
    assert sorted(run.method for run in launch_missing_runs()) == ["full", "random", "shape"]


def test_no_study_takes_a_deleted_ones_place(db):
    run_two_methods(["tulip"])
    lifecycle.close_study(study := open_default_study())
    lifecycle.delete_study(study)
    with pytest.raises(UserError, match="was deleted"):
        open_default_study()
    run_two_methods(["balloon"])
    assert [each.name for each in open_default_study().categories.all()] == ["balloon"]
    assert open_default_study() == Study.objects.get()


def test_a_new_category_that_gets_a_deleted_ones_id_does_not_get_its_photos(folder):
    fox = Category.objects.get(name="fox")
    work_off(launch_deletion(fox))
    Category.objects.create(pk=fox.pk, name="sofa")  # as after a restore on PostgreSQL
    again(folder)
    assert pools() == {"cat": ["cat/1.jpg"], "sofa": []}


def moved(folder, tmp_path_factory):
    return folder.rename(tmp_path_factory.mktemp("elsewhere") / folder.name)


def test_a_moved_folder_keeps_its_merges(folder, tmp_path_factory):
    work_off(launch_merge(*Category.objects.all()))
    again(write(moved(folder, tmp_path_factory), {"cat/3.jpg": picture(3)}))
    assert pools() == {"fox": ["fox/2.jpg", "cat/1.jpg", "cat/3.jpg"]}


@pytest.mark.parametrize("left", [["cat"], []])
def test_a_moved_folder_keeps_its_deletions(folder, tmp_path_factory, left):
    for category in Category.objects.exclude(name__in=left):
        work_off(launch_deletion(category))
    for _ in range(2):
        folder = moved(folder, tmp_path_factory)
        assert "category was deleted" in reasons(again(folder))["fox/2.jpg"]
    assert list(pools()) == left


def test_another_folder_is_not_taken_for_a_moved_one(folder, tmp_path_factory):
    work_off(launch_deletion(Category.objects.get(name="fox")))
    again(
        write(tmp_path_factory.mktemp("other"), {"fox/7.jpg": picture(7), "owl/8.jpg": picture(8)})
    )
    assert list(pools()) == ["cat", "fox", "owl"]
