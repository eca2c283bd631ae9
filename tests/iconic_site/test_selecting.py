"""Moving and deleting several photos of a pool, and coming back to it."""

import pytest
from django.urls import reverse

from iconic_site.deletion.launch import launch_deletion, launch_photos_deletion
from iconic_site.models import Deletion
from iconic_site.moving.launch import launch_move
from pipeline.models import Category, Image, Photo
from tests.support import make_category, make_run, work_off, write_photos

pytestmark = pytest.mark.django_db


@pytest.fixture
def tulip(monkeypatch):
    """Three pages: of 3, 3 and 1."""
    monkeypatch.setattr("pipeline.views.pool.PHOTOS_A_PAGE", 3)
    return make_category("tulip", 7)


def form(name, photos, page):
    query = {"choose": "", "page": page, "photo": [photo.pk for photo in photos]}
    return reverse(name, args=[photos[0].category_id], query=query)


def landing(client, url, **posted):
    """The page on which the job's page ends."""
    job_page = client.post(url, posted).url
    assert "Back to the pool" in client.get(job_page).text
    work_off()
    return client.get(job_page, follow=True)


def test_deleted_photos_leave_their_runs_and_free_their_files(admin_client, tulip):
    photos = list(tulip.pool())
    run, url = make_run(tulip, "mine", photos), form("delete-photos", photos[3:5], 2)
    assert "Delete 2 photos?" in admin_client.get(url).text
    page = landing(admin_client, url)
    assert "Deleted 2 photos of “tulip”." in page.text
    assert (list(page.context["photos"]), page.context["choosing"]) == (photos[5:], True)
    assert (run.picks().count(), Image.objects.count(), tulip.kept_out.count()) == (5, 5, 2)
    assert Category.objects.get().pool_size == 5
    assert "No photos to delete" in admin_client.post(url).text


def test_moving_the_whole_last_page_lands_on_the_one_before(admin_client, tulip):
    page = landing(admin_client, form("move-photos", list(tulip.pool())[6:], 3), to="<rose>")
    assert "Moved 1 photo. “&lt;rose&gt;” gained 1 photo." in page.text
    assert page.context["page"].number == 2


@pytest.mark.parametrize(("place", "number"), [(2, 1), (3, 2)])
def test_deleting_a_photo_from_its_page_lands_where_it_was(admin_client, tulip, place, number):
    photo = tulip.pool()[place]
    page = landing(admin_client, reverse("delete-photo", args=[photo.pk]))
    assert f"Deleted the photo “{photo}” of tulip." in page.text
    assert (page.context["page"].number, page.context["choosing"]) == (number, False)


def test_a_second_click_and_another_categorys_photo_add_nothing(admin_client, tulip):
    other = make_category("balloon", 1).pool()[0]
    for _ in range(2):
        admin_client.post(form("delete-photos", [tulip.pool()[0], other], 1))
    assert Deletion.objects.get().photo_ids == [tulip.pool()[0].pk]


def test_a_photo_that_is_moved_meanwhile_is_still_deleted(tulip):
    ids = [photo.pk for photo in tulip.pool()[:2]]
    work_off(launch_move(tulip, ids[:1], "rose"), launch_photos_deletion(tulip, ids))
    assert dict(Category.objects.values_list("name", "pool_size")) == {"rose": 0, "tulip": 5}


def test_the_jobs_page_outlasts_the_pool(admin_client, tulip):
    job_page = admin_client.post(form("delete-photos", tulip.pool()[:1], 1)).url
    work_off(launch_deletion(tulip))
    assert "Deleted 1 photo" in admin_client.get(job_page).text


def test_a_researcher_is_offered_no_selection(researcher_client, tulip):
    assert "checkbox" not in researcher_client.get(f"/categories/{tulip.pk}/pool/?choose").text
    assert researcher_client.post(form("delete-photos", tulip.pool(), 1)).status_code == 403
    assert Photo.objects.count() == 7


def test_selecting_all_needs_no_script_and_ends_with_the_page(admin_client, tulip):
    pool = f"/categories/{tulip.pk}/pool/?choose&all=1"
    assert admin_client.get(pool).text.count(" checked") == 3
    assert admin_client.get(f"{pool}&page=2").text.count(" checked") == 0


def test_in_a_browser_shift_selects_a_range_that_is_then_deleted(site, page, tmp_path):
    site.run("add", write_photos(tmp_path / "photos", ["tulip"], 8))
    page.goto(site.serve("--workers=1").login_link)
    page.get_by_role("button").click()
    page.goto(f"{site.url}/categories/1/pool/")
    page.get_by_text("Select photos").click()
    tiles, count = page.locator(".tickable"), page.locator("output")
    assert page.get_by_role("button", name="Delete").is_disabled()
    page.get_by_label("All", exact=True).check()
    assert count.inner_text() == "8 selected"
    tiles.nth(5).click()
    tiles.nth(1).click(modifiers=["Shift"])
    assert count.inner_text() == "3 selected"
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_text("Deleted 3 photos of “tulip”.").wait_for()
    left = [row["source"][-7:-4] for row in site.table("export", "photos")]
    assert left == ["002", "003", "004", "005", "006"]
