"""Drawing in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from evaluation.crowd import assignments
from tests.evaluation.kinds.support import MARK, add_photo, download, launch, marked, newcomer


@pytest.fixture
def study(transactional_db):
    add_photo("flag", "turned.jpg", marked(orientation=6))
    return launch("boxes", quota=1)


def open_task(page, live_server, study):
    page.goto(live_server.url + assignments.resume(newcomer(study)).get_absolute_url())


def at(page, x, y):
    frame = page.locator(".canvas img").bounding_box()
    return {"x": frame["x"] + x * frame["width"], "y": frame["y"] + y * frame["height"]}


def drag(page, start, end):
    page.mouse.move(**at(page, *start))
    page.mouse.down()
    page.mouse.move(**at(page, *end), steps=2)
    page.mouse.up()


def stroke(page, start, end):
    screen = page.context.new_cdp_session(page)
    for kind, points in (("Start", [start]), ("Move", [end]), ("End", [])):
        touches = [at(page, *point) for point in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def sent(page, study):
    page.wait_for_selector(".canvas", state="detached")
    return study.answers().get().answer[0]


def test_a_finger_on_a_phone_boxes_a_rotated_photo_and_the_export_agrees(
    browser, live_server, study
):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone, device_scale_factor=2) as context:
        open_task(page := context.new_page(), live_server, study)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        # The mark is found in the pixels on show, as a rater would find it.
        seen = page.locator(".canvas img").evaluate(FIND_RED)
        assert seen == pytest.approx(MARK, abs=0.01)
        stroke(page, (0.7, 0.7), (0.8, 0.8))
        stroke(page, (0.74, 0.74), (0.84, 0.84))  # a box smaller than its handles moves
        corners = list(map(float, page.input_value("[name=box]").split(",")))
        assert corners == pytest.approx([0.8, 0.8, 0.9, 0.9], abs=0.01)
        stroke(page, seen[:2], seen[2:])
        expect(finish := page.get_by_role("button", name="Finish")).to_be_in_viewport(ratio=1)
        finish.tap()
        sent(page, study)
    coco = json.loads(download(study, "annotations"))
    assert (coco["images"][0]["width"], coco["images"][0]["height"]) == (300, 400)
    assert coco["annotations"][0]["bbox"] == pytest.approx([30, 100, 150, 100], abs=2)
    assert coco["annotations"][0]["origin"] == "drawn"


def test_a_mouse_draws_moves_and_resizes_at_any_zoom_and_a_reload_keeps_it(
    page, live_server, study
):
    open_task(page, live_server, study)
    drag(page, (0.5, 0.5), (-0.02, 0.1))
    drag(page, (0.25, 0.3), (0.45, 0.4))
    page.reload()
    page.set_viewport_size({"width": 700, "height": 800})
    drag(page, (0.7, 0.6), (0.9, 1.02))
    drag(page, (0.05, 0.05), (0.05, 0.05))
    page.get_by_role("button", name="Finish").click()
    assert sent(page, study) == pytest.approx([0.2, 0.2, 0.9, 1], abs=0.005)


def test_keys_alone_draw_and_send_but_an_empty_answer_is_held_back(page, live_server, study):
    open_task(page, live_server, study)
    page.wait_for_selector(".canvas:focus")
    page.keyboard.press("Enter")
    assert "Draw a rectangle" in page.inner_text("#warning")
    for key in ("n", "Space", "ArrowLeft", "ArrowLeft", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert sent(page, study) == [0.23, 0.25, 0.73, 0.76]


def open_without_the_photo(page, live_server, study):
    page.clock.install()
    page.route("**/*-large.jpg*", lambda route: route.abort())
    open_task(page, live_server, study)
    for _ in range(200):
        if page.is_visible("#lost"):
            break
        page.clock.run_for(5000)


def test_a_photo_that_will_not_load_is_recorded_as_unseen(page, live_server, study):
    open_without_the_photo(page, live_server, study)
    page.get_by_role("button", name="Finish").click()
    assert sent(page, study) is None


def test_a_lost_photo_can_be_tried_again_and_drawn_on(page, live_server, study):
    open_without_the_photo(page, live_server, study)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    expect(page.locator(".canvas img")).to_have_js_property("complete", True)
    page.unroute("**/*-large.jpg*")
    page.get_by_role("button", name="Try again").click()
    page.wait_for_selector(".canvas")
    drag(page, (0.1, 0.2), (0.5, 0.6))
    page.get_by_role("button", name="Finish").click()
    assert sent(page, study) == pytest.approx([0.1, 0.2, 0.5, 0.6], abs=0.005)


FIND_RED = """image => {
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, width, height).data;
  let box = [1, 1, 0, 0];
  for (let at = 0; at < width * height; at++) {
    if (pixels[4 * at + 1] > 128) continue;
    const [x, y] = [(at % width) / width, Math.floor(at / width) / height];
    box = [Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y)];
  }
  return box;
}"""
