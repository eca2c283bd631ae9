"""Every URL of the site, as nobody, a rater, a researcher and an admin."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from pipeline.models import Photo, Run
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db

PUBLIC = ("/join/", "/r/", "/login/", "/health")
RESEARCHERS_MAY_POST = re.compile(r"/account/|/logout/|/studies/\d+/export/.*")
SECRETS = ("payments", "invitations", "/admin/", "/add/", "/new/")


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^").removesuffix("$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


@pytest.fixture
def study():
    tulip = make_category("tulip", 4)
    make_run(tulip, "mine", list(tulip.pool()), picks=3)
    study = create_from_options("Walk")
    lifecycle.open_study(study)
    return study


@pytest.fixture
def urls(study):
    """Every route, filled with real objects wherever the walk has one."""
    photo, run = Photo.objects.first(), Run.objects.get()
    ids = {"categories": photo.category_id, "photos": photo.pk, "studies": study.pk}
    words = {"sha256": photo.image.sha256, "size": "small", "table": "picks", "format": "csv"}
    words["action"] = "keep"

    def fill(route):
        pk = ids.get(route.split("/")[0], run.pk)
        values = {"pk": pk, "name": "ranking" if route.startswith("runs") else "votes", **words}
        argument = r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>"
        filled = re.sub(argument, lambda m: str(values.get(m[1] or m[2], 1)), route)
        return "/" + filled.replace("\\.", ".")

    urls = sorted(set(map(fill, routes(get_resolver().url_patterns))))
    assert len(urls) > 100
    return urls


def private(urls):
    return [url for url in urls if not url.startswith(PUBLIC)]


def sent_to_login(response):
    return response.status_code == 302 and response.url.startswith("/login/?next=")


@pytest.mark.parametrize("joined", [False, True], ids=["nobody", "rater"])
def test_outsiders_reach_only_public_pages(urls, study, joined):
    client = Client()
    if joined:
        assert client.post(f"/join/{study.code}/", {"consent": "on"}).url.startswith("/r/")
    for ask in (client.get, client.post):
        assert [url for url in private(urls) if not sent_to_login(ask(url))] == []


def test_guessed_tokens_open_nothing(client, urls):
    guesses = [url for url in urls if url.startswith(("/join/", "/r/"))]
    assert {client.get(url).status_code for url in guesses} == {404}


def test_researchers_change_nothing(researcher_client, urls):
    closed = [url for url in private(urls) if not RESEARCHERS_MAY_POST.fullmatch(url)]
    assert [url for url in closed if researcher_client.post(url).status_code != 403] == []


def test_researchers_read_and_export_but_see_no_identities(researcher_client, urls, study):
    status = {url: researcher_client.get(url).status_code for url in private(urls)}
    opened = [url for url, code in status.items() if code not in (403, 405)]
    assert [url for url in opened if any(secret in url for secret in SECRETS)] == []
    for url in ("/", "/exports/picks.csv", f"/studies/{study.pk}/export/votes.csv"):
        assert status[url] == 200


def test_admins_are_refused_no_page_of_ours(admin_client, urls):
    ours = [url for url in private(urls) if not url.startswith("/admin/")]
    responses = {url: admin_client.get(url) for url in ours}
    assert [u for u, r in responses.items() if r.status_code == 403 or sent_to_login(r)] == []


def test_models_are_listed_in_djangos_admin(admin_client, study):
    for model in ("pipeline/run", "pipeline/layout", "pipeline/cluster", "evaluation/study"):
        assert admin_client.get(f"/admin/{model}/").context["cl"].result_count > 0
