"""What becomes of an editor's decisions when photos and categories change."""

from io import BytesIO

import pytest
from PIL import Image as Pillow

from iconic_site.deletion.launch import launch_deletion
from iconic_site.moving.launch import launch_merge, launch_move
from pipeline.categories.naming import edit_category
from pipeline.imports.launch import launch_path
from pipeline.models import Decision, Photo, Run
from pipeline.shortlists.editing import keep, move, veto
from tests.pipeline.shortlists.support import current, ranked, shown
from tests.support import drawn, work_off

pytestmark = pytest.mark.django_db


def test_a_merge_keeps_the_decisions_of_both_and_the_targets_where_they_differ():
    tulip, photos = ranked()
    tulips, twins = ranked("tulips", count=12)
    move(photos[3], 0)
    move(twins[4], 0)
    veto(twins[0])
    veto(twins[3])
    work_off(launch_merge(tulips, tulip))
    edit_category(tulip, "Tulipa", "", "")
    assert shown(tulip, photos) == [3, 1, 2, 5, 4]


def test_decisions_move_with_their_photos_and_the_outcome_says_so():
    tulip, photos = ranked()
    boat, boats = ranked("sailboat", scene="sailboat")
    keep(photos[0])
    keep(photos[9])
    work_off(job := launch_move(tulip, [photos[0].pk], "sailboat"))
    assert shown(tulip, photos) == [1, 2, 3, 4, 9]
    assert current(boat).photos == [*boats[:4], photos[0]]
    assert "1 shortlist decision came too" in job.outcome


def test_decisions_go_with_deleted_photos_and_outlast_a_deleted_run():
    tulip, photos = ranked()
    keep(photos[8])
    keep(photos[9])
    veto(photos[0])
    work_off(launch_deletion(photos[8]), launch_deletion(photos[0], everywhere=True))
    work_off(launch_deletion(Run.objects.get()))
    assert shown(tulip, photos) == [9]
    work_off(launch_deletion(tulip))
    assert not Decision.objects.exists()


def test_a_moved_photo_loses_its_veto():
    tulip, photos = ranked()
    veto(photos[0])
    work_off(launch_move(tulip, [photos[0].pk], "sailboat"))
    assert not Decision.objects.exists()


@pytest.mark.parametrize("target_vetoes", [False, True])
def test_the_decision_on_a_near_copy_goes_to_the_photo_that_stays(tmp_path, target_vetoes):
    ((_, data),) = drawn("tulip", 1)
    picture = Pillow.open(BytesIO(data))
    for name, quality in (("tulip", 95), ("tulips", 70)):
        (tmp_path / "photos" / name).mkdir(parents=True)
        picture.save(tmp_path / "photos" / name / "a.jpg", quality=quality)
    work_off(launch_path(str(tmp_path / "photos")))
    original, copy = Photo.objects.order_by("category__name")
    keep(copy)
    if target_vetoes:
        veto(original)
    work_off(launch_merge(copy.category, original.category))
    assert Decision.objects.get().photo == original
    assert current(original.category).photos == ([] if target_vetoes else [original])


def test_a_kept_photo_outlasts_the_upload_that_brought_it():
    tulip, photos = ranked(count=3, method="ours")
    tulip.photos.update(pooled=False)
    keep(photos[1])
    veto(photos[2])
    work_off(launch_deletion(Run.objects.get()))
    assert list(tulip.photos.all()) == current(tulip).photos == [photos[1]]
