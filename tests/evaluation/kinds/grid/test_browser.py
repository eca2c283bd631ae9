import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.evaluation.support import launch, link_of, run_two_methods, start

expect.set_options(timeout=60_000)


@pytest.fixture
def tulips(transactional_db):
    return run_two_methods(["tulip"])


def open_task(page, live_server, study):
    page.goto(live_server.url + start(study).path)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_whole_way_works_by_keyboard_on_a_phone_and_passes_axe(page, live_server, tulips):
    def step(heading, keys):
        expect(page.locator("h1")).to_have_text(heading)
        page.wait_for_load_state()
        found = Axe().run(page).response["violations"]
        assert [one["id"] for one in found if one["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, keys)

    study = launch(practice=True, instruction_checks=True)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(live_server.url + link_of(study))
    step("Before you start", "Tab Space Tab Enter")
    step("What to do", "Tab Enter")
    step("Practice: house", "Tab Tab Space Tab Tab Tab Tab Space Tab Enter")
    step("Exactly right", "Tab Enter")
    step("tulip", "Tab Space ArrowDown Enter ArrowRight e")
    sizes = "images => images.map((one) => `${one.width} ${getComputedStyle(one).objectFit}`)"
    assert set(page.locator(".grid img").evaluate_all(sizes)) == {"159 contain"}
    expect(page.locator("dialog img")).to_have_attribute("alt", "Photo 4")
    step("tulip", "Enter Tab Tab Tab Space Tab Tab Enter")
    step("Thank you", "")
    assert study.answers().get().answer == [1, 0, 1, 1, 0, 0]


def test_ticks_survive_a_reload_and_an_empty_page_is_not_sent(page, live_server, tulips):
    open_task(page, live_server, launch())
    page.click("text=Finish")
    expect(page.get_by_role("alert")).to_contain_text("Tick at least one photo")
    page.check("[name=none]")
    page.get_by_alt_text("Photo 2").click()
    page.reload()
    assert page.locator(":checked").evaluate_all("all => all.map((one) => one.value)") == ["2"]


def test_failing_photo_is_retried_and_then_recorded_as_not_seen(page, live_server, tulips):
    study = launch()
    page.route("**/2.jpg", lambda route: route.abort())
    page.route("**/3.jpg*", lambda route: route.abort())
    open_task(page, live_server, study)
    expect(page.locator(".failed")).to_have_count(1)
    page.wait_for_function("() => document.images[1].naturalWidth")
    page.get_by_alt_text("Photo 1").click()
    page.click("text=Finish")
    expect(page.locator("h1")).to_have_text("Thank you")
    assert study.answers().get().answer == [1, 0, None, 0, 0, 0]
