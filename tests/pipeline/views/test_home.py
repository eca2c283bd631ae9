import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models import Category, Cluster
from pipeline.names import name_key, search_key
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db


def found(client, words, **query):
    cards = client.get("/", {"q": words, **query}).context["cards"]
    return [card["category"].name for card in cards]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("CAFE", ["Café", "bistro"]),
        ("cafe\u0301", ["Café", "bistro"]),
        ("ЁЖ", ["ёж"]),
        ("strasse", ["Straße"]),
        ("  places   small ", ["bistro"]),
        ("%", []),
        ("bis\0tro", ["bistro"]),
    ],
)
def test_names_come_before_descriptions_and_groups(researcher_client, words, names):
    Category.objects.create(name="bistro", description="A small café", group="Places")
    for name in ("Café", "Straße", "ёж"):
        Category.objects.create(name=name)
    assert found(researcher_client, words) == names


@given(st.text())
def test_a_name_is_found_by_any_spelling_of_it(name):
    assert search_key(name_key(name)) == search_key(name)


def test_paging_keeps_the_words(researcher_client):
    names = [f"{word} {number:02}" for word in ("cat", "fox") for number in range(50)]
    Category.objects.bulk_create(Category(name=name) for name in names)
    assert 'href="?q=fox&amp;page=2"' in researcher_client.get("/?q=fox").text
    assert found(researcher_client, "fox", page=2) == ["fox 48", "fox 49"]


@pytest.mark.parametrize("name", ["a & <b>", "other"])
def test_the_words_lead_on_to_the_photos(researcher_client, name):
    Category.objects.create(name=name)
    html = researcher_client.get("/", {"q": "a & <b>", "page": 1}).text
    assert 'href="/find/?words=a+%26+%3Cb%3E"' in html
    assert "<b>" not in html


def test_the_cover_skips_a_run_without_picks_and_picks_that_were_deleted(researcher_client):
    tulip = make_category("tulip", 6)
    photos = list(tulip.pool())[::-1]
    make_run(tulip, "deep", photos, picks=0)
    make_run(tulip, "random", photos)
    Cluster.objects.filter(photo=photos[0]).update(photo=None)
    (card,) = researcher_client.get("/").context["cards"]
    assert card["cover"] == photos[1:4]
    assert [run.method for run in card["runs"]] == ["random"]


def test_the_download_for_all_comes_before_the_categories(researcher_client):
    tulip = make_category("tulip", 1)
    make_run(tulip, "random", tulip.pool())
    html = researcher_client.get("/").text
    assert html.index("/exports/shortlist.zip") < html.index(tulip.get_absolute_url())


def test_the_edit_form_says_that_named_reads_the_description(admin_client):
    address = f"/categories/{Category.objects.create(name='fox').pk}/edit/"
    assert "“named” reads this instead of the name" in admin_client.get(address).text
