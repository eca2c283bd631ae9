import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from pipeline.errors import UserError
from pipeline.imports.images import store_image
from pipeline.methods.typical.page import mask_path
from pipeline.models import Category
from pipeline.runs import find_methods, launch_runs
from pipeline.storage.photos import save_original
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


def squares(*colours):
    """A pool of squares on green, each a little smaller than the last; green leaves it blank."""
    category = Category.objects.create(name="squares")
    for position, colour in enumerate(colours):
        picture, file = Image.new("RGB", (128 + position, 128), "green"), BytesIO()
        picture.paste(colour, (24 + 2 * position, 24, 104, 104))
        picture.save(file, "PNG")
        image = store_image(file.getvalue())
        category.photos.create(image=image, source=f"{colour} {position}", position=position)
    category.recount()
    return category


def finished(category, method="typical", seed=0, **parameters):
    (run,) = launch_runs([category], find_methods([method]), seed, {method: parameters})
    work_off(run)
    return run


def picked(run):
    return [pick.photo.source for pick in run.picks()]


@pytest.fixture
def fruit():
    return squares("blue", "red", "yellow", "red", "red", "yellow", "red", "green")


def test_the_picks_show_the_commonest_colour_largest_first(fruit):
    run = finished(fruit, aspects=3, beta=1, picks=4)
    assert picked(run) == ["red 1", "red 3", "red 4", "red 6"]
    assert run.layouts.count() == 8


def test_the_second_aspect_gives_the_other_look(fruit):
    run = finished(fruit, aspects=3, beta=1, picks=2, rank_by=2)
    assert picked(run) == ["yellow 2", "yellow 5"]


def test_a_photo_without_an_object_ranks_last_and_is_never_picked(fruit):
    run = finished(fruit)
    last = run.layouts.latest("rank")
    assert (last.photo.source, last.box) == ("green 7", None)
    assert len(picked(run)) == 7
    assert "rank last: 1 here" in " ".join(run.notes)


def test_a_pool_smaller_than_the_number_of_aspects_is_ranked_with_a_note():
    run = finished(squares("red"), rank_by=2)
    assert picked(run) == ["red 0"]
    assert "so the model has 1" in run.notes[0]
    assert "by aspect 1" in run.notes[1]


def test_a_pool_of_blank_photos_fails_with_the_reason():
    run = finished(squares("green", "green"))
    assert run.status == "failed"
    assert run.error.startswith("No photo has colours that differ")


def test_a_filter_that_keeps_nothing_is_refused_at_launch(fruit):
    with pytest.raises(UserError, match="keeps 0 of 10 aspects"):
        finished(fruit, alpha=0.5, beta=0.6)


def test_other_aspects_and_filters_need_no_photo_read_again(fruit):
    finished(fruit)
    for photo in fruit.pool():
        save_original(photo.image.sha256, b"no longer a picture")
    run = finished(fruit, aspects=3, alpha=0.4, beta=1)
    assert run.layouts.count() == 8
    assert [aspect["kept"] for aspect in run.details["aspects"]] == [True, True, False]
    assert "drops numbers up to 1.2" in run.details["aspects"][2]["reason"]


def test_the_same_seed_gives_the_same_model():
    tulips = make_category("tulip")
    first, again, other = (finished(tulips, seed=seed).details for seed in (1, 1, 2))
    assert first == again != other


def test_search_keeps_the_order_of_the_source(fruit):
    fruit.photos.filter(source="blue 0").update(position=99)
    assert picked(finished(fruit, "search", picks=2)) == ["red 1", "yellow 2"]


def test_the_mask_covers_all_but_the_region():
    region = np.array([[0, 1, 0], [1, 1, 1], [1, 0, 0]], bool)
    assert mask_path(region) == "M0 0H1v1H0zM2 0H3v1H2zM1 2H3v1H1z"


@pytest.mark.parametrize("query", ["aspect=99", "aspect=x&page=-1", "page=1e9&regions="])
def test_a_mistyped_address_still_shows_an_aspect(fruit, researcher_client, query):
    response = researcher_client.get(f"{finished(fruit).get_absolute_url()}?{query}")
    assert re.search(r"Aspect \d has weight", response.text)


def test_the_browser_switches_aspects_and_regions(fruit, live_server, admin_client, page):
    run = finished(fruit, aspects=3, beta=0.9)
    session = next(iter(admin_client.cookies.values()))
    page.context.add_cookies(
        [{"name": session.key, "value": session.value, "url": live_server.url}]
    )
    page.goto(live_server.url + run.get_absolute_url())
    source, typical = page.locator(".orders > div").all()
    assert source.locator("img").first.get_attribute("alt") == "blue 0"
    assert not page.locator(".veiled path").count()

    page.get_by_role("switch").click()
    page.locator("[role=switch][aria-checked=true]").wait_for()
    page.get_by_role("link", name="Aspect 3").click()
    page.get_by_text("too mixed").wait_for()
    first = run.category.photos.get(pk=run.details["aspects"][2]["photos"][0])
    assert typical.locator("img").first.get_attribute("alt") == first.source
    assert page.locator(".veiled path").count() == 16
