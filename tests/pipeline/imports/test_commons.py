import pytest

from pipeline.errors import UserError
from pipeline.imports import sites
from pipeline.jobs import queue
from pipeline.models import Import, Photo
from pipeline.sources.services import commons
from tests.importing import add, pools
from tests.support import work_off

FORM = {"words": "fox", "service": "commons", "count": 2}


@pytest.fixture
def no_contact(web, settings):
    settings.WEB_CONTACT = ""


def agents(requests):
    return {request.headers["User-Agent"].split()[1] for request in requests}


@pytest.mark.parametrize("contact", ["", "me", "self-hosted"])
def test_a_command_without_a_contact_stops_before_any_request(web, settings, contact):
    settings.WEB_CONTACT, settings.PUBLIC_URL = contact, "https://study.example.org"
    with pytest.raises(UserError, match="set ICONIC_CONTACT to your e-mail"):
        add("commons:fox")
    assert (web.requests, Import.objects.count()) == ([], 0)


def test_the_form_asks_for_a_contact_sends_it_and_remembers_it(web, no_contact, admin_client):
    assert "Enter an address" in admin_client.post("/add/search/", FORM).text
    assert not web.requests
    admin_client.post("/add/search/", FORM | {"contact": "ann@example.org"})
    work_off()
    assert pools() == {"fox": ["File:1.jpg", "File:2.jpg"]}
    assert agents(web.requests) == {"(ann@example.org)"}
    assert 'value="ann@example.org"' in admin_client.get("/add/search/").text


def test_the_form_does_not_ask_if_the_operator_has_set_one(web, admin_client):
    assert 'name="contact"' not in admin_client.get("/add/search/").text


def test_other_services_neither_need_nor_get_the_contact(web, no_contact, admin_client):
    for contact in ("", "ann@example.org"):
        form = FORM | {"service": "inaturalist", "contact": contact}
        assert admin_client.post("/add/search/", form).status_code == 302
        work_off()
    assert agents(web.requests) == {"(self-hosted)"}


def test_a_search_that_goes_on_uses_the_newest_contact(web, no_contact, admin_client):
    admin_client.post("/add/search/", FORM | {"contact": "typo@example.org"})
    queue.cancel(job := Import.objects.get())
    admin_client.post("/add/search/", FORM | {"contact": "ann@example.org"})
    work_off(job)
    assert (job.status, agents(web.requests)) == ("done", {"(ann@example.org)"})


def test_a_table_sends_a_remembered_contact_only_to_wikimedia(
    web, no_contact, add_links, monkeypatch
):
    Import.objects.create(token="earlier", status="done", contact="ann@example.org")
    add_links(web.photo_url(1))
    monkeypatch.setattr(sites, "service_at", lambda host: commons.SERVICE)
    add_links(web.photo_url(2))
    assert [agents([each]) for each in web.requests] == [{"(self-hosted)"}, {"(ann@example.org)"}]


@pytest.mark.parametrize("pdfs", [[3], [1, 49, 77, 119], range(51, 101)])
def test_files_that_cannot_be_scaled_do_not_fail_a_category(web, pdfs):
    web.total, web.unscalable = 120, dict.fromkeys(pdfs, "application/pdf")
    add("commons:Category:Foxes")
    assert pools() == {
        "Foxes": [f"File:{n}.jpg" for n in range(1, 121) if n % 10 and n not in pdfs]
    }
    assert set(Photo.objects.values_list("image__width", flat=True)) == {48}


@pytest.mark.parametrize("words", ["Category:fox", "fox"])
def test_a_photo_that_cannot_be_scaled_comes_whole_and_keeps_its_rank(web, words):
    web.total, web.unscalable = 6, {4: "image/tiff"}
    add(f"commons:{words}")
    assert pools() == {"fox": [f"File:{n}.jpg" for n in range(1, 7)]}
    assert [request.path for request in web.requests if "original" in request.path] == [
        "/photos/4/original.jpg"
    ]


def test_a_file_with_no_licence_or_an_unknown_one_is_not_open(web):
    web.total = 3
    web.changed = {1: {"LicenseShortName": "", "LicenseUrl": ""}, 2: {"LicenseShortName": "Ask me"}}
    add("commons:fox")
    assert pools() == {"fox": ["File:3.jpg"]}
    assert add("commons:fox", any_licence=True).totals["added"] == 2
