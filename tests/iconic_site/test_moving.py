"""Moving photos to another category, and merging categories."""

from io import BytesIO

import pytest
from django.urls import reverse

from evaluation.studies.arms import available_arms
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from iconic_site.management.missing_runs import launch_missing_runs
from iconic_site.moving.launch import launch_merge, launch_move
from pipeline.categories.naming import edit_category
from pipeline.errors import UserError
from pipeline.imports import report
from pipeline.imports.launch import launch_path
from pipeline.jobs import execution, queue
from pipeline.models import Box, Category, KeptOut, Photo, Run
from tests.boxing import SMALL, boxes_in, bring, clean_up
from tests.evaluation.kinds.support import add_photo, marked
from tests.importing import COPIES, add, pools, reasons, upload_file, write
from tests.mock_web import picture
from tests.support import make_run, work_off

pytestmark = pytest.mark.django_db
FILES = {
    "fox/a.jpg": picture(1, (240, 180)),
    "fox/b.jpg": picture(2),
    "vixen/c.jpg": picture(3),
    "vixen/same-as-b.jpg": picture(2),
    "vixen/small-a.jpg": picture(1, (120, 90), quality=50),
}


@pytest.fixture
def added(tmp_path):
    return add(write(tmp_path, FILES))


@pytest.fixture
def fox(added):
    return Category.objects.get(name="fox")


@pytest.fixture
def vixen(added):
    return Category.objects.get(name="vixen")


def test_merging_keeps_each_picture_once_and_every_run(admin_client, added, fox, vixen):
    vixen.photos.update(author="Its owner")
    run = make_run(vixen, "mine", vixen.pool())
    study = create_from_options("before")

    page = admin_client.post(reverse("merge-category", args=[vixen.pk]), {"into": fox.pk}).url
    work_off(run, fox)
    assert "“fox” gained 1 photo. It had 2 already." in admin_client.get(page).text
    assert pools() == {"fox": ["fox/a.jpg", "fox/b.jpg", "vixen/c.jpg"]}
    assert (fox.pool_size, fox.photos.get(source="fox/b.jpg").author) == (3, "Its owner")
    picked = [pick.photo.source for pick in run.picks()]
    assert (run.category, picked) == (fox, ["vixen/c.jpg", "fox/b.jpg", "vixen/small-a.jpg"])
    assert list(study.categories.values_list("name", "source")) == [("vixen", fox.pk)]
    added.refresh_from_db()
    assert "fox,1,vixen/c.jpg,added" in "".join(report.table(added))


def test_a_photo_deleted_from_a_merged_category_stays_out(tmp_path, fox, vixen):
    work_off(launch_deletion(vixen.pool()[0]))
    work_off(launch_merge(vixen, fox))
    assert list(reasons(add(tmp_path / "vixen", "fox"))) == ["c.jpg"]


def test_moved_photos_leave_their_runs_and_stay_moved(admin_client, tmp_path, fox, vixen):
    run, moved = make_run(vixen, "mine", vixen.pool()), vixen.pool()[0]
    form = f"{reverse('move-photos', args=[vixen.pk])}?photo={moved.pk}"
    assert "Move 1 photo" in admin_client.get(form).text
    admin_client.post(form, {"to": "FOX"})
    work_off(run, vixen)
    assert (run.layouts.count(), run.picks().count(), vixen.pool_size) == (2, 2, 2)
    assert "moved out of this category" in reasons(add(tmp_path))["vixen/c.jpg"]
    assert pools()["fox"] == ["fox/a.jpg", "fox/b.jpg", "vixen/c.jpg"]
    assert "No photos to move" in admin_client.post(form, {"to": "fox"}).text


def test_a_photo_that_is_moved_back_is_at_home_again(tmp_path, fox):
    work_off(launch_move(fox, [pk := fox.pool()[0].pk], "cub"))
    work_off(launch_move(Category.objects.get(name="cub"), [pk], "fox"))
    assert pools()["fox"] == ["fox/b.jpg", "fox/a.jpg"]
    assert not fox.kept_out.exists()


def test_a_photo_moved_onto_an_uploaded_pick_takes_its_place(fox, vixen):
    moved = vixen.pool()[0]
    pick = fox.photos.create(image=moved.image, source="1.jpg", pooled=False)
    run = make_run(fox, "mine", [pick])
    work_off(launch_move(vixen, [moved.pk], "fox"))
    assert [layout.photo for layout in run.picks()] == [Photo.objects.get(image=moved.image)]
    assert moved in fox.pool()


def test_start_runs_the_methods_again_on_a_pool_that_photos_were_moved_into(fox, vixen):
    runs = launch_missing_runs()
    fox.runs.update(status="done")
    vixen.runs.update(status="done")
    work_off(launch_move(vixen, [vixen.pool()[0].pk], "fox"))
    assert [run.category for run in launch_missing_runs()] == [fox] * (len(runs) // 2)


def test_a_second_click_is_the_same_merge_and_a_late_one_says_why_not(fox, vixen):
    first = launch_merge(vixen, fox)
    assert launch_merge(vixen, fox) == first
    late = launch_merge(fox, vixen)
    work_off(first, late)
    assert "has been deleted or merged" in late.error
    assert list(pools()) == ["fox"]


def test_a_category_is_not_merged_with_itself_or_the_sample(fox):
    with pytest.raises(UserError, match="itself"):
        launch_merge(fox, fox)
    with pytest.raises(UserError, match="drawn sample"):
        launch_merge(fox, Category.objects.create(name="tulip", is_sample=True))


@pytest.mark.django_db(transaction=True)
def test_commands_move_and_merge(added, commands):
    assert "“cub” gained 2 photos." in (
        commands.run("move", "fox/a.jpg", "fox/b.jpg", "--to", "cub").stderr
    )
    commands.run("merge", "VIXEN", "--into", "cub")
    assert pools() == {"cub": ["fox/a.jpg", "fox/b.jpg", "vixen/c.jpg"], "fox": []}


def test_boxes_follow_a_move_and_a_merge():
    photo = add_photo("dog", "a.jpg", marked())
    bring(("a.jpg", "dog", SMALL))
    earlier = clean_up("dog")
    work_off(launch_move(photo.category, [photo.pk], "wolf"))
    assert boxes_in(clean_up("wolf")) == boxes_in(earlier) == [SMALL]
    work_off(launch_merge(Category.objects.get(name="wolf"), photo.category))
    assert {box.category for box in Box.objects.all()} == {photo.category}


@pytest.mark.parametrize("made", ["before", "after"])
def test_a_study_keeps_its_boxes_when_its_category_is_renamed_and_then_deleted(made):
    category = add_photo("dog", "a.jpg", marked()).category
    bring(("a.jpg", "dog", SMALL))
    study = clean_up("dog") if made == "before" else None
    edit_category(category, "hound", "", "")
    study = study or clean_up("hound")
    work_off(launch_deletion(category))
    assert boxes_in(study) == [SMALL]


def test_after_a_merge_the_targets_own_picks_still_count(fox, vixen):
    upload_file(
        BytesIO(b"category,method,file\nfox,ours,fox/a.jpg\nvixen,ours,vixen/c.jpg"), "p.csv"
    )
    own = [Run.objects.get(category=fox), make_run(fox, "random", fox.pool())]
    make_run(vixen, "random", vixen.pool())
    work_off(merge := launch_merge(vixen, fox))
    assert list(Run.objects.current().order_by("pk")) == own
    arms = available_arms()
    assert [arms["ours"][fox.pk], arms["random"][fox.pk]] == own
    assert "as “ours (from vixen)” and “random (from vixen)”" in merge.outcome
    assert (
        create_from_options("other", methods=["ours (from vixen)"]).items.get().name
        == "vixen/c.jpg"
    )


def test_a_merge_does_not_bring_back_a_photo_deleted_from_the_target(fox, vixen):
    work_off(launch_deletion(fox.photos.get(source="fox/b.jpg")))
    work_off(merge := launch_merge(vixen, fox))
    assert pools() == {"fox": ["fox/a.jpg", "vixen/c.jpg"]}
    assert "still keeps out 1" in merge.outcome


def test_a_moved_photos_copy_does_not_take_its_place(tmp_path):
    add(write(tmp_path, COPIES), "owl")
    owl = Category.objects.get()
    work_off(launch_move(owl, [owl.photos.get(source="3-large.jpg").pk], "hawk"))
    add(tmp_path, "owl")
    assert pools() == {"hawk": ["3-large.jpg"], "owl": ["2-other.jpg"]}


def test_a_retried_merge_waits_for_a_later_job_that_is_at_work(tmp_path, fox, vixen):
    queue.cancel(merge := launch_merge(vixen, fox))
    later = launch_path(tmp_path)
    assert execution.claim_chunk(later.chunks.get().pk, "first")
    queue.retry(merge)
    assert not execution.claim_chunk(merge.chunks.get().pk, "second")


def test_a_merge_forgets_that_photos_were_moved_between_the_two(fox, vixen):
    work_off(launch_move(vixen, [vixen.pool()[0].pk], "fox"))
    work_off(launch_merge(vixen, fox))
    assert not KeptOut.objects.exists()
