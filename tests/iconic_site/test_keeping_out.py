"""What an admin deleted or erased does not come back unasked."""

from io import BytesIO, StringIO

import pytest
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse
from PIL import Image as Pillow

from evaluation.models import Item
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from iconic_site.management.photos import find_picture
from pipeline.errors import UserError
from pipeline.methods.base import Group, Selection, store_selection
from pipeline.models import Category, Image, KeptOut, Photo
from tests.importing import COPIES, add, pools, reasons, write
from tests.support import drawn, make_category, make_run, work_off

pytestmark = pytest.mark.django_db
A, B, C = (data for _, data in drawn("tulip", 3))


@pytest.fixture
def folder(tmp_path):
    add(folder := write(tmp_path / "tulip", {"a.jpg": A, "b.jpg": B}))
    return folder


def delete(source, **options):
    work_off(launch_deletion(Photo.objects.filter(source=source).first(), **options))


def halved(data):
    file = BytesIO()
    Pillow.open(BytesIO(data)).reduce(2).save(file, "JPEG", quality=60)
    return file.getvalue()


def stored():
    return [path for path in (settings.MEDIA_ROOT / "originals").rglob("*") if path.is_file()]


@pytest.mark.parametrize(("everywhere", "word"), [(False, "deleted"), (True, "erased")])
def test_a_photo_stays_out_under_any_name_and_at_any_size(folder, everywhere, word):
    delete("a.jpg", everywhere=everywhere)
    job = add(write(folder, {"again.jpg": A, "small.jpg": halved(A), "c.jpg": C}))
    assert pools() == {"tulip": ["b.jpg", "c.jpg"]}
    assert reasons(job).keys() == {"a.jpg", "again.jpg", "small.jpg"}
    assert all(f"was {word}" in reason for reason in reasons(job).values())


def test_an_erased_photos_file_is_not_stored_again(folder):
    delete("a.jpg", everywhere=True)
    add(write(folder, {"small.jpg": halved(A)}))
    assert (Image.objects.count(), len(stored())) == (1, 1)


@pytest.mark.parametrize(("everywhere", "pool"), [(False, ["a.jpg", "b.jpg"]), (True, ["b.jpg"])])
def test_only_erasing_keeps_a_photo_out_of_other_categories(folder, everywhere, pool):
    delete("a.jpg", everywhere=everywhere)
    add(folder, "flower")
    assert pools()["flower"] == pool


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_copy_that_was_set_aside_does_not_take_the_photos_place(tmp_path, everywhere):
    add(write(tmp_path, COPIES), "fox")
    delete("3-large.jpg", everywhere=everywhere)
    assert len(stored()) == 1
    add(tmp_path, "fox")
    assert pools() == {"fox": ["2-other.jpg"]}


def test_erasing_takes_a_resized_copy_from_another_category(folder, tmp_path):
    add(write(tmp_path / "flower", {"small.jpg": halved(A), "c.jpg": C}))
    delete("a.jpg", everywhere=True)
    assert pools() == {"flower": ["c.jpg"], "tulip": ["b.jpg"]}


def test_a_photo_stays_out_of_a_renamed_category(folder):
    delete("a.jpg")
    Category.objects.update(name="flower")
    add(folder, "flower")
    assert pools() == {"flower": ["b.jpg"]}


def test_an_admin_lets_a_photo_in_again(admin_client, researcher_client, folder):
    delete("a.jpg", everywhere=True)
    page, ticked = reverse("pipeline:kept-out"), {"photo": KeptOut.objects.get().pk}
    assert page in admin_client.get("/").text
    assert "a.jpg" in admin_client.get(page).text
    assert researcher_client.post(page, ticked).status_code == 403
    assert "Let in 1 photo" in admin_client.post(page, ticked, follow=True).text
    add(folder)
    assert pools() == {"tulip": ["b.jpg", "a.jpg"]}


def test_command_lists_and_lets_in(folder):
    delete("a.jpg")
    call_command("readmit", stdout=(listed := StringIO()))
    assert listed.getvalue().splitlines()[1].startswith("tulip,a.jpg,deleted,")
    with pytest.raises(UserError, match=r"No photo “b\.jpg” is kept out"):
        call_command("readmit", "a.jpg", "b.jpg")
    call_command("readmit", "a.jpg")
    assert add(folder).totals["added"] == 1


def test_a_deleted_category_can_be_added_again(folder):
    work_off(launch_deletion(Category.objects.get()))
    add(folder)
    assert pools() == {"tulip": ["a.jpg", "b.jpg"]}


@pytest.fixture
def orphan(folder):
    """A study's photo whose category is gone."""
    tulip = Category.objects.get()
    make_run(tulip, "mine", tulip.pool())
    create_from_options("paid")
    work_off(launch_deletion(tulip))
    return Item.objects.get(name="a.jpg")


def test_a_photo_that_only_a_study_shows_is_erased_from_its_page(admin_client, folder, orphan):
    erase = reverse("erase-image", args=[orphan.image_id])
    assert erase in admin_client.get(f"{orphan.category.study.get_absolute_url()}photos/").text
    assert "the picture “a.jpg”" in admin_client.get(erase).text
    admin_client.post(erase)
    work_off(orphan)
    assert (orphan.image, len(stored())) == (None, 1)
    add(folder)
    assert pools() == {"tulip": ["b.jpg"]}


@pytest.mark.django_db(transaction=True)
def test_a_photo_that_only_a_study_shows_is_erased_by_command(orphan, commands):
    with pytest.raises(UserError, match="takes --everywhere"):
        call_command("delete", "photo", "a.jpg", "--yes")
    commands.run("delete", "photo", "a.jpg", "--category", "Tulip", "--everywhere", "--yes")
    assert [item.name for item in Item.objects.exclude(image=None)] == ["b.jpg"]


def test_deleting_a_pick_leaves_the_rest_of_its_cluster_to_a_clean_up():
    tulip = make_category("tulip", 8)
    ids = [photo.pk for photo in tulip.pool()]
    groups = [Group(ids[0], dict.fromkeys(ids[1:4], 0.5)), Group(ids[4], {ids[5]: 0.5})]
    store_selection(run := make_run(tulip, "full", tulip.pool()), Selection(ids, groups))
    work_off(launch_deletion(tulip.pool()[0]))
    assert [pick.photo_id for pick in run.picks()] == [ids[4]]
    assert create_from_options("clean", "cleanup").items.count() == 5
    assert create_from_options("rate").items.count() == 1


def test_a_deleted_photo_stays_out_when_its_category_is_deleted_and_added_again(folder):
    delete("a.jpg")
    work_off(launch_deletion(Category.objects.get()))
    add(folder, "Tulip")
    add(folder, "flower")
    assert pools() == {"Tulip": ["b.jpg"], "flower": ["a.jpg", "b.jpg"]}


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_deleted_photo_can_be_erased_later(admin_client, folder, elsewhere):
    if elsewhere:
        add(write(folder.parent / "flower", {"other name.jpg": A}))
    delete("a.jpg")
    record = find_picture("a.jpg", None)
    admin_client.post(reverse("erase-kept-out", args=[record.pk]))
    work_off()
    add(folder, "flower")
    assert (pools()["flower"], len(stored())) == (["b.jpg"], 1)
    assert "Every category" in admin_client.get(reverse("pipeline:kept-out"), {"q": "erased"}).text
