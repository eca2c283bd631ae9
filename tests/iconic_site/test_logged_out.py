"""Pages that are open when their login ends."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from pipeline.models import Import, Run
from tests.evaluation.support import run_two_methods
from tests.support import drawn, make_category


def log_in(page):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("password")
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("link", name="Account").wait_for()


@pytest.fixture
def visit(page, live_server, admin_user):
    def open_logged_in(path):
        page.goto(live_server.url + path)
        log_in(page)

    return open_logged_in


def test_live_page_goes_to_the_login_form_and_back(page, visit):
    Run.objects.create(category=make_category("tulip", 2), method="random")
    visit("/runs/")
    Session.objects.all().delete()
    page.wait_for_url("**/login/?next=/runs/")
    log_in(page)
    assert page.url.endswith("/runs/")


def test_half_filled_form_is_kept_and_works_after_a_new_login(page, visit):
    run_two_methods()
    with page.expect_response("**/estimate/**"):
        visit("/studies/new/?kind=rating")
    Session.objects.all().delete()
    page.locator("#id_name").fill("Typed with care")
    page.locator("#id_name").blur()
    with page.expect_popup() as tab:
        page.get_by_role("link", name="log in again in a new tab").click()
    assert page.get_by_label("Password").count() == 0
    log_in(tab.value)
    page.locator("#id_name").press("Enter")
    expect(page.get_by_role("heading", name="Typed with care")).to_be_visible(timeout=60_000)


def test_upload_goes_on_after_a_new_login(page, visit, live_server):
    visit("/add/")
    photo = {"name": "one.jpg", "mimeType": "image/jpeg", "buffer": drawn("tulip", 1)[0][1]}
    page.locator("#files").set_input_files(photo)
    page.locator("#upload [name=category]").fill("tulip")
    Session.objects.all().delete()
    page.locator("#send").click()
    page.get_by_text("You have been logged out; log in again").wait_for()
    tab = page.context.new_page()
    tab.goto(live_server.url)
    log_in(tab)
    with page.expect_navigation():
        page.locator("#send").click()
    assert Import.objects.count() == 1


def test_login_after_a_refused_action_leads_to_its_page(db, client):
    def next_page(referer):
        return client.post("/runs/", headers={"Referer": referer}).url

    assert next_page("http://testserver/runs/?page=2") == "/login/?next=/runs/%3Fpage%3D2"
    assert next_page("http://elsewhere.invalid/runs/") == "/login/?next=/"
