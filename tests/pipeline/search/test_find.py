"""The command and the pages, with the real networks where words are read."""

import csv

import pytest
from django.core.management import call_command

from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Category, Looking, Measurement, Photo, Saving
from pipeline.runs import find_methods, launch_runs
from pipeline.search.likeness import glance_key
from tests.deep_support import tiny_deep
from tests.importing import pools
from tests.searching import give_glance, give_looks
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


@pytest.fixture
def find(jobs_in_process, capsys):
    """Run the command. Gives its rows and what it said."""

    def run(*arguments):
        call_command("find", *arguments)
        out, said = capsys.readouterr()
        return list(csv.DictReader(out.splitlines())), said

    return run


@pytest.fixture
def scored(real_weights):
    """Of its four photos, the third matches “tulip” best, then the first; the others do not."""
    category = make_category("unsorted", 4, scene="tulip")
    give_looks(category.pool(), "tulip", [0.15, -0.05, 0.2, -0.1])
    return category


def test_command_looks_first_and_finds_what_the_words_say(real_weights, find):
    for name in ("sailboat", "toadstool"):
        make_category(name, 4)
    rows, said = find("bateau", "à", "voile", "--count", "2")
    assert said.startswith("Looking at 8 photos, which takes about 5 seconds.")
    assert list(rows[0]) == ["category", "source", "score"]
    assert (len(rows), rows[0]["category"]) == (2, "sailboat")
    rows, said = find("red mushroom")
    assert (len(rows), rows[0]["category"], "Looking" in said) == (8, "toadstool", False)
    assert Measurement.objects.filter(key=glance_key()).count() == 8
    rows, said = find("a surgeon at work", "--category", "Sailboat")
    assert {row["category"] for row in rows} == {"sailboat"}
    assert "No photo is likely to show “a surgeon at work”" in said


def test_command_saves_only_likely_matches(scored, find):
    rows, said = find("tulip", "--save")
    assert [row["source"] for row in rows] == ["tulip-003.jpg", "tulip-001.jpg"]
    assert said.endswith("has 2 photos.\nFor the best photos: iconic run --method named tulip\n")
    find("tulip", "--save", "the best", "--count", "1")
    assert pools()["tulip"] == ["tulip-003.jpg", "tulip-001.jpg"]
    assert pools()["the best"] == ["tulip-003.jpg"]


def test_matches_are_doubtful_when_none_is_sure(real_weights, find, admin_client):
    give_looks(make_category("unsorted", 1, scene="tulip").pool(), "tulip", [0.1])
    doubt = "No photo clearly shows “tulip”, so the matches are doubtful"
    [row], said = find("tulip")
    assert 0.5 < float(row["score"]) < 0.88
    assert doubt in said
    page = admin_client.get("/find/?words=tulip").text
    assert doubt in page
    assert "Keep in unsorted<" in page
    assert f"“tulip” has 1 photo. {doubt}" in find("--save-each", "tulip")[1]
    assert doubt in admin_client.get(Saving.objects.get().get_absolute_url()).text


def test_command_makes_no_category_of_unlikely_matches(real_weights, find):
    give_looks(make_category("unsorted", 1, scene="tulip").pool(), "tulip", [-0.1])
    with pytest.raises(UserError, match="“tulip” was not made"):
        find("--save-each", "tulip\nunsorted")
    assert list(pools()) == ["unsorted"]


def test_command_says_the_size_before_it_downloads(find, capsys):
    with pytest.raises(UserError, match="no photos to search"):
        find("tulip")
    make_category("tulip", 1)
    with pytest.raises(UserError, match="Say what to look for"):
        find(" ")
    with pytest.raises(UserError, match="could not be downloaded"):
        find("tulip")
    assert "first downloads 1.5 GB" in capsys.readouterr().err


def test_page_ticks_likely_matches_and_keeps_ticks_when_a_name_is_refused(scored, admin_client):
    first, second, third, fourth = (photo.image_id for photo in scored.pool())
    page = admin_client.get(address := "/find/?words=tulip")
    assert [photo.image_id for photo, _ in page.context["matches"]] == [
        third,
        first,
        second,
        fourth,
    ]
    assert page.context["ticked"] == {third, first}
    sent = {"save": "", "name": "Unsorted", "image": [first, fourth]}
    page = admin_client.post(address, sent)
    assert "There is a category “unsorted” already" in page.text
    assert page.context["ticked"] == {first, fourth}
    job_page = admin_client.post(address, sent | {"name": "<b>"}).url
    work_off()
    assert pools()["<b>"] == ["tulip-001.jpg", "tulip-004.jpg"]
    page = admin_client.get(job_page)
    assert "<b>" not in page.text
    ticked = admin_client.get(page.context["launch"]).context["form"].initial
    assert ticked == {"categories": [Category.objects.get(name="<b>")], "methods": ["named"]}


def test_page_saves_the_matches_that_it_had_no_room_for(scored, admin_client):
    page = admin_client.get(address := "/find/?words=tulip&count=1")
    assert "Also the 1 likely match not shown" in page.text
    unticked = scored.pool()[2].image_id
    admin_client.post(address, {"save": "", "name": "rest", "shown": unticked, "rest": "on"})
    work_off()
    assert pools()["rest"] == ["tulip-001.jpg"]


def test_page_answers_from_the_photos_looked_at_so_far(scored, researcher_client):
    make_category("sailboat", 3)
    page = researcher_client.get("/find/?words=tulip")
    assert len(page.context["matches"]) == 4
    assert "3 photos are left out" in page.text
    assert "An admin can start that" in page.text
    assert 'method="post"' not in page.text
    assert researcher_client.post("/find/", {"look": ""}).status_code == 403


def test_list_of_words_looks_and_makes_a_category_for_each(real_weights, admin_client):
    make_category("unsorted", 4, scene="sailboat")
    assert "yet to look at 4 photos" in admin_client.get("/find/categories/").text
    job_page = admin_client.post("/find/categories/", {"names": "sailboat\r\n\r\nsurgeon"}).url
    work_off()
    assert list(pools()) == ["sailboat", "unsorted"]
    assert "“surgeon” was not made" in admin_client.get(job_page).text


def test_page_shows_the_size_of_a_download_and_starts_none(admin_client):
    make_category("tulip", 2)
    address = "/find/?words=tulip"
    assert "first downloads 1.5 GB" in admin_client.get(address).text
    assert not Looking.objects.exists()
    for _ in range(2):
        assert admin_client.post(address, {"look": ""}).url == address
    assert "Cancel" in admin_client.get("/find/").text
    work_off(Looking.objects.get())
    page = admin_client.get(address).text
    assert "could not be downloaded" in page
    assert "Retry" in page


def test_looks_without_the_weights_offer_the_download(scored, admin_client, settings):
    settings.NAMED_WEIGHTS = None
    page = admin_client.get("/find/?words=tulip").text
    assert "not on this machine" in page
    assert "1.5 GB" in page


@pytest.mark.parametrize("query", ["category=99", "category=x", "words=%00", f"words={'x' * 201}"])
def test_bad_query_is_explained(admin_client, query):
    make_category("tulip", 1)
    assert "errorlist" in admin_client.get(f"/find/?{query}").text


def test_results_from_all_pools_say_whose_shortlist_keep_changes(admin_client):
    first, second = make_category("dog", 2, "tulip").pool()
    [other] = make_category("batch 17", 1, "sailboat").pool()
    for photo in (first, second, other):
        give_glance(photo, 1)
    assert "Keep in" not in admin_client.get(f"/photos/{first.pk}/like/").text
    page = admin_client.get(f"/photos/{first.pk}/like/?all").text
    for words in ("Keep in batch 17<", "Keep in dog<", "1.00 · in dog<", 'name="across_pools"'):
        assert words in page
    sent = {"alone": 1, "across_pools": 1}
    address = f"/photos/{other.pk}/shortlist/keep/"
    button = admin_client.post(address, sent, headers={"HX-Request": "true"}).text
    assert "Kept in batch 17<" in button
    assert 'name="across_pools"' in button


def test_a_like_photo_in_several_pools_comes_from_the_pool_of_the_first(admin_client):
    for photo in make_category("unsorted", 2, "tulip").pool():
        give_glance(photo, 1)
    first, second = make_category("tulip", 2).pool()
    assert Photo.objects.filter(image=second.image).count() == 2
    [match] = admin_client.get(f"/photos/{first.pk}/like/?all").context["matches"]
    assert match.photo == second


def test_more_like_this_needs_only_the_glance(admin_client, settings):
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = tiny_deep()
    tulips, _ = make_category("tulip", 4), make_category("sailboat", 3)
    outsider = tulips.pool()[0]
    Photo.objects.filter(pk=outsider.pk).update(pooled=False)
    address = f"/photos/{outsider.pk}/like/"
    assert address in admin_client.get(outsider.get_absolute_url()).text
    page = admin_client.get(address).text
    assert "Look at the photos" in page
    assert "GB" not in page
    admin_client.post(address)
    queue.cancel(Looking.objects.get())
    assert "Retry" in admin_client.get(address).text
    admin_client.post(address)
    work_off()
    assert {match.photo for match in admin_client.get(address).context["matches"]} == {
        *tulips.pool()
    }
    assert "3 photos are left out" in admin_client.get(f"{address}?all").text


def test_more_like_this_works_after_a_run_of_deep(
    admin_client, settings, django_assert_max_num_queries
):
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = tiny_deep()
    category = make_category("tulip", 20)
    work_off(*launch_runs([category], find_methods(["deep"])))
    address = f"/photos/{category.pool()[0].pk}/like/"
    with django_assert_max_num_queries(14):
        page = admin_client.get(address)
    assert (len(page.context["matches"]), page.context["cost"].photos) == (19, 0)
