"""Every URL of the site and its API, as nobody, a rater, a researcher and an admin."""

import re
from io import BytesIO

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import URLResolver, get_resolver

from evaluation.crowd.invitations import invite
from evaluation.exports import catalog
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from iconic_site.accounts.tokens import make_token
from iconic_site.api.urls import ENDPOINTS
from iconic_site.models import Token
from pipeline.models import Photo, Run
from tests.evaluation.support import start
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db

PUBLIC = ("/join/", "/r/", "/login/", "/health", "/api/openapi.json", "/api/docs")
RESEARCHERS_MAY_POST = re.compile(
    r"/account/(tokens/.*)?|/logout/|/studies/\d+/export/.*|/api/studies/\d+/downloads"
)
SECRETS = ("payments", "invitations", "/admin/", "/add/", "/new/")
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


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
    study = create_from_options("Walk", completion_url="https://panel.invalid/?done=K3Y")
    lifecycle.open_study(study)
    start(study, "?PROLIFIC_PID=5f3a9c0e1b2d4f6a7c8e9d01").finish()
    invite(study, "Ada Invited")
    return study


@pytest.fixture
def urls(study):
    """Every route, filled with real objects wherever the walk has one."""
    photo, run = Photo.objects.first(), Run.objects.get()
    ids = {"categories": photo.category_id, "photos": photo.pk, "studies": study.pk}
    words = {"sha256": photo.image.sha256, "size": "small", "table": "picks", "format": "csv"}
    words |= {"action": "keep", "rater": study.raters.earliest("pk").pk}

    def fill(route):
        pk = ids.get(route.removeprefix("api/").split("/")[0], run.pk)
        values = {"pk": pk, "id": pk, "name": "ranking" if "runs/" in route else "votes", **words}
        argument = r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>"
        filled = re.sub(argument, lambda m: str(values.get(m[1] or m[2], 1)), route)
        return "/" + filled.replace("\\.", ".")

    patterns = [*get_resolver().url_patterns, *get_resolver(ENDPOINTS).url_patterns]
    urls = sorted(set(map(fill, routes(patterns))))
    assert len(urls) > 100
    return urls


def private(urls):
    return [url for url in urls if not url.startswith((*PUBLIC, "/api/"))]


@pytest.fixture
def calls(urls):
    """Every method of every address of the API."""
    api = [url for url in urls if url.startswith("/api/") and not url.startswith(PUBLIC)]
    assert len(api) > 40
    return [(method, url) for url in api for method in METHODS]


def with_token(user, **options):
    return Client(headers={"Authorization": f"Bearer {make_token(user, 'Walk')}"}, **options)


def answers(client, calls):
    return {call: client.generic(*call).status_code for call in calls}


def body(response):
    return response.getvalue().decode(errors="replace")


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


def test_djangos_admin_changes_nothing(admin_client):
    apps = admin_client.get("/admin/").context["app_list"]
    allowed = {
        action
        for app in apps
        for model in app["models"]
        for action, may in model["perms"].items()
        if may
    }
    assert allowed == {"view"}


@pytest.mark.parametrize("caller", ["no token", "revoked token", "admin's cookie"])
def test_api_answers_only_to_a_live_token(calls, admin_user, admin_client, caller):
    clients = {
        "no token": Client(),
        "revoked token": with_token(admin_user),
        "admin's cookie": admin_client,
    }
    Token.objects.all().delete()
    assert {call for call, code in answers(clients[caller], calls).items() if code != 401} == set()


def test_token_opens_no_page(urls, admin_user):
    client = with_token(admin_user)
    assert [url for url in private(urls) if not sent_to_login(client.get(url))] == []


def test_researchers_token_changes_nothing_even_beside_an_admins_cookie(
    calls, researcher_client, admin_user
):
    client = with_token(get_user(researcher_client))
    client.force_login(admin_user)
    status = answers(client, calls)
    assert status["GET", "/api/me"] == 200
    changing = [
        (method, url)
        for (method, url), code in status.items()
        if method not in ("GET", "HEAD") and code not in (403, 405) and url != "/api/"
    ]
    assert [call for call in changing if not RESEARCHERS_MAY_POST.fullmatch(call[1])] == []


def test_admins_token_is_refused_nothing(calls, admin_user):
    status = answers(with_token(admin_user, enforce_csrf_checks=True), calls)
    assert {call for call, code in status.items() if code in (401, 403, 500)} == set()


def test_researchers_find_no_link_code_or_identity(urls, study, researcher_client, admin_user):
    raters = study.raters.values_list("token", "participant")
    secrets = {study.code, study.completion_code, "K3Y", *(word for one in raters for word in one)}
    tables = [f"/studies/{study.pk}/export/{table.name}.csv" for table in catalog.tables(study)]
    receipt = f"/studies/{study.pk}/preview/1/?sent&photo=1"

    def found_by(user):
        client = with_token(user)
        client.force_login(user)
        ours = [url for url in (*urls, *tables, receipt) if not url.startswith("/admin/")]
        pages = {url: body(client.get(url)) for url in ours}
        return {
            (url, secret) for url, text in pages.items() for secret in secrets if secret in text
        }

    assert found_by(get_user(researcher_client)) == set()
    shown = found_by(admin_user)
    assert (receipt, study.completion_code) in shown
    assert {study.code, "Ada Invited", "K3Y"} <= {secret for _, secret in shown}


def test_pages_hold_nothing_that_their_policy_forbids(admin_client, urls):
    inline = re.compile(r"<style|<[^>]*\s(style|on[a-z]+)=|<script(?![^>]*(src=|json))")
    responses = {url: admin_client.get(url) for url in urls}
    pages = {url: one for url, one in responses.items() if "html" in one["Content-Type"]}
    assert [url for url, page in pages.items() if inline.search(body(page))] == []
    (policy,) = {page["Content-Security-Policy"] for page in pages.values()}
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_no_large_body_of_a_strangers_is_read(urls, study, settings):
    sent, client = (
        BytesIO(bytes(settings.SMALL_REQUEST_BYTES + 1)),
        Client(enforce_csrf_checks=True),
    )
    client.cookies["csrftoken"] = "a" * 32
    request = {
        "wsgi.input": sent,
        "CONTENT_LENGTH": str(len(sent.getvalue())),
        "CONTENT_TYPE": "multipart/form-data; boundary=b",
    }
    for url in (*urls, "/nowhere/", f"/join/{study.code}/"):
        status = client.generic("POST", url, **request).status_code
        assert sent.tell() == 0, url
        assert status in ((404, 413) if url.startswith(PUBLIC) else (302, 401, 404)), url
    assert status == 413
    assert client.generic("POST", "/", HTTP_HOST="other.invalid", **request).status_code == 400
    assert sent.tell() == 0
