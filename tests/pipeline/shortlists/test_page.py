import pytest

from pipeline.models import Job, Run
from pipeline.shortlists.editing import veto
from tests.pipeline.shortlists.support import ranked, shown

pytestmark = pytest.mark.django_db


def test_the_page_has_every_pick_and_the_notes_with_both_lists(admin_client):
    tulip, photos = ranked(count=25, picks=25)
    Run.objects.update(notes=["Few show it."])
    text = admin_client.get(tulip.get_absolute_url()).text
    assert f'id="keep-{Run.objects.get().pk}-{photos[24].pk}"' in text
    assert text.count("Few show it.") == 2


def test_staff_can_see_and_download_but_get_no_buttons(researcher_client):
    tulip, photos = ranked()
    veto(photos[0])
    text = researcher_client.get(tulip.get_absolute_url()).text
    assert "Download the shortlist" in text
    assert "Vetoed" in text
    assert "/shortlist/" not in text


def test_a_button_returns_only_to_a_page_of_the_site(admin_client):
    tulip, photos = ranked()
    address = f"/photos/{photos[9].pk}/shortlist/keep/"
    assert admin_client.post(address, {"next": "/find/?words=a#b"}).url == "/find/?words=a#b"
    assert admin_client.post(address, {"next": "//example.org"}).url == tulip.get_absolute_url()


def test_a_stale_page_is_told_what_happened(admin_client):
    tulip, photos = ranked()
    address, back = f"/photos/{photos[0].pk}/shortlist/veto/", {"next": tulip.get_absolute_url()}
    photos[0].delete()
    assert "has been deleted" in admin_client.post(address, back, follow=True).text


def test_waiting_for_a_run_leaves_the_page_alone_until_it_ends(admin_client):
    tulip, _ = ranked()
    run = Run.objects.create(category=tulip, method="random", status=Job.Status.RUNNING)
    address, htmx = f"{tulip.get_absolute_url()}?active=1", {"HX-Request": "true"}
    assert admin_client.get(address, headers=htmx).status_code == 204
    Run.objects.filter(pk=run.pk).update(status=Job.Status.DONE)
    assert admin_client.get(address, headers=htmx).status_code == 200


@pytest.mark.parametrize("scripts", [True, False], ids=["htmx", "no scripts"])
def test_an_editor_in_a_browser(browser, live_server, admin_client, scripts):
    from playwright.sync_api import expect

    tulip, photos = ranked()
    context = browser.new_context(java_script_enabled=scripts)
    cookies = admin_client.cookies.values()
    context.add_cookies(
        [{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies]
    )
    page, loads = context.new_page(), []
    page.goto(live_server.url + tulip.get_absolute_url())
    page.on("load", loads.append)

    def shows(*order):
        tiles = page.locator(".shortlist img")
        for place, at in enumerate(order):
            expect(tiles.nth(place)).to_have_attribute("alt", photos[at].source)
        assert shown(tulip, photos) == list(order)

    # With the page's clock stopped, the next click is as good as the second of a double click.
    clock = context.new_cdp_session(page)
    clock.send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.click(f"#veto-{photos[1].pk}")
    shows(0, 2, 3, 4, 5)
    expect(page.locator("#place-2")).to_be_focused()
    box = page.locator(f"#veto-{photos[2].pk}").bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    clock.send("Animation.setPlaybackRate", {"playbackRate": 1})

    page.press(f"#undo-{photos[1].pk}", "Enter")
    shows(0, 1, 2, 3, 4)
    page.press(f"#first-{photos[3].pk}", "Enter")
    shows(3, 0, 1, 2, 4)
    expect(page.locator(f"#first-{photos[3].pk}")).to_be_focused()
    pick = page.locator(f"#keep-{Run.objects.get().pk}-{photos[6].pk}")
    pick.press("Enter")
    shows(3, 0, 1, 2, 6)
    expect(pick).to_be_focused()
    page.fill("#shortlist-size", "6")
    page.press("#shortlist-size", "Enter")
    shows(3, 0, 1, 2, 6, 4)
    assert bool(loads) != scripts

    page.goto(live_server.url + photos[11].get_absolute_url())
    page.press(f"#keep-{photos[11].pk}", "Enter")
    expect(page.locator(f"#keep-{photos[11].pk}")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(f"#keep-{photos[11].pk}")).to_be_focused()
    assert photos[11].get_absolute_url() in page.url

    admin_client.logout()
    page.press(f"#keep-{photos[11].pk}", "Enter")
    page.wait_for_url("**/login/**")
    context.close()
