"""The site as people meet it: by following its links and pressing its buttons."""

import re
from html import unescape
from urllib.parse import urldefrag, urljoin

import pytest

from evaluation.kinds import KINDS
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.simulate import simulate
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db

FILE = re.compile(r"\.\w+(\?|$)")


def walk(client):
    """The response of each page that links lead to from the home page."""
    pages, waiting = {}, ["/"]
    while waiting:
        url = waiting.pop()
        if url not in pages:
            pages[url] = client.get(url, follow=True)
            for link in re.findall(r'<a [^>]*href="([/?][^"]*)"', pages[url].text):
                address = urldefrag(urljoin(url, unescape(link))).url
                if not FILE.search(address):
                    waiting.append(address)
    return pages


@pytest.fixture
def _studies():
    tulip = make_category("tulip", 3)
    for shift, method in enumerate(("mine", "random")):
        make_run(tulip, method, list(tulip.pool())[shift:], picks=2)
    for kind in KINDS:
        lifecycle.open_study(create_from_options(kind, kind, quota=3))
    simulate(create_from_options("Draft", quota=2))


def test_every_link_of_an_empty_site_leads_to_a_page(admin_client):
    pages = walk(admin_client)
    assert "/studies/new/" in pages
    assert [url for url, page in pages.items() if page.status_code != 200] == []


@pytest.mark.usefixtures("_studies")
def test_a_researcher_is_offered_nothing_that_would_be_refused(researcher_client):
    pages = walk(researcher_client)
    assert len(pages) > 40
    assert [url for url, page in pages.items() if page.status_code != 200] == []
    posting = re.compile(r'<form [^>]*method="post"((?!</form>).)*<button(?! type="button")', re.S)
    with_forms = {url for url, page in pages.items() if posting.search(page.text)}
    assert with_forms == {"/account/", "/login/"}


def test_an_upload_shows_that_it_is_at_work_and_is_sent_once(admin_client, page, live_server):
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(f"{live_server.url}/studies/import/")
    page.fill("[name=name]", "Elsewhere")
    votes = b"rater,image,clicked\nr1,a.jpg,1\n"
    page.set_input_files("[name=file]", {"name": "v.csv", "mimeType": "text/csv", "buffer": votes})
    label, refused = page.evaluate("""() => {
        const refused = [], button = document.querySelector(".primary");
        addEventListener("submit", (event) => refused.push(event.defaultPrevented));
        button.click();
        button.click();
        return [button.textContent, refused];
    }""")
    assert (label, refused) == ("Uploading…", [False, True])
    page.wait_for_url("**/studies/import/*/")
