import gzip
import socket
import ssl
import subprocess
from ipaddress import ip_network

import pytest
from django.db import connection

from iconic_site import environment
from pipeline.imports import downloading, sites
from pipeline.models import Chunk
from pipeline.sources.web import transport
from tests.importing import add, pools, reasons, write
from tests.mock_web import CUT_OFF, THROTTLED, WEB_PAGE, MockWeb, picture, reply, stalling
from tests.support import eventually


def test_passing_faults_are_ridden_out(web, add_links, settings):
    settings.WEB_TIMEOUT = 1
    moved = reply(status=302, Location="../50/medium.jpg")
    packed = reply(gzip.compress(picture(6)), Content_Encoding="gzip")
    for number, fault in enumerate(
        [THROTTLED, reply(status=500), stalling(2), CUT_OFF, moved, packed]
    ):
        web.faults[f"/photos/{number}/medium.jpg"] = [fault]
    urls = [web.photo_url(number) for number in range(6)]
    add_links(*urls)
    assert pools() == {"fox": urls}
    first, second, *_ = web.asked("/photos/0/")
    assert second.time - first.time >= 1


def test_waiting_for_a_site_is_not_taken_for_a_hung_worker(web, add_links, monkeypatch):
    def deadline_moves(request):
        running = Chunk.objects.filter(status="running").values_list("due", flat=True)
        first = running.get()
        eventually(lambda: running.get() > first, seconds=10)
        connection.close()
        return web.photos(request)

    monkeypatch.setattr(downloading, "REPORT_SECONDS", 0.01)
    web.fixed["/photos/1/medium.jpg"] = deadline_moves
    assert add_links(web.photo_url(1)).totals["added"] == 1


def test_lasting_faults_are_skipped_with_their_reasons(web, add_links, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BYTES", 5000)
    web.fixed = {
        "/page": WEB_PAGE,
        "/down": reply(status=503),
        "/loop": reply(status=301, Location="/loop"),
        "/huge": reply(gzip.compress(bytes(10**6)), Content_Encoding="gzip"),
    }
    causes = {
        f"{web.url}/gone": "HTTP 404",
        f"{web.url}/page": "web page",
        f"{web.url}/down": "HTTP 503",
        f"{web.url}/loop": "redirects without end",
        f"{web.url}/huge": "larger than",
        "fox.jpg": "not a web address",
    }
    found = reasons(add_links(*causes, web.photo_url(1)))
    assert [url for url, cause in causes.items() if cause not in found[url]] == []
    assert pools() == {"fox": [web.photo_url(1)]}


def test_a_link_in_several_categories_is_fetched_once(web, tmp_path):
    table = f"category,url\nfox,{web.photo_url(1)}\nowl,{web.photo_url(1)}"
    assert add(write(tmp_path, {"m.csv": table}) / "m.csv").totals["added"] == 2
    assert len(web.requests) == 1


def test_a_site_that_is_down_is_left_alone_and_stops_no_other(
    web, add_links, monkeypatch, settings
):
    monkeypatch.setattr(sites, "MOST_UNANSWERED", 2)
    settings.ALLOWED_NETWORKS = [ip_network("127.0.0.0/30")]
    with MockWeb("127.0.0.2") as down:
        down.photos = CUT_OFF
        job = add_links(*map(down.photo_url, range(30)), web.photo_url(1))
    assert job.totals == {"added": 1, "repeated": 0, "skipped": 30}
    assert len({request.path for request in down.requests}) < 10


def test_loopback_is_refused_by_default_by_number_and_by_name(
    web, add_links, monkeypatch, settings
):
    monkeypatch.delenv("ICONIC_ALLOWED_NETWORKS")
    settings.ALLOWED_NETWORKS = environment.networks("ICONIC_ALLOWED_NETWORKS")
    urls = [web.photo_url(1).replace("127.0.0.1", host) for host in ("127.0.0.1", "localhost")]
    found = reasons(add_links(*urls))
    assert all("private address" in found[url] for url in urls)
    assert not web.requests


def test_a_redirect_cannot_leave_the_allowed_networks(web, add_links):
    with MockWeb("127.0.0.2") as private:
        web.fixed["/away"] = reply(status=302, Location=private.photo_url(1))
        assert "private address" in reasons(add_links(f"{web.url}/away"))[f"{web.url}/away"]
        assert not private.requests


def test_the_address_that_was_checked_is_the_one_used(web, add_links, monkeypatch):
    look_up, answers = transport.socket.getaddrinfo, ["127.0.0.1"]

    def changing(host, *arguments, **options):
        return look_up(answers.pop() if host == "photos.test" else host, *arguments, **options)

    monkeypatch.setattr(transport.socket, "getaddrinfo", changing)
    assert add_links(web.photo_url(1).replace("127.0.0.1", "photos.test")).totals["added"] == 1
    assert web.requests[0].headers["Host"] == f"photos.test:{web.server_port}"


@pytest.mark.parametrize(
    ("trusted", "host", "added"),
    [(True, "photos.test", 1), (False, "photos.test", 0), (True, "other.test", 0)],
)
def test_a_certificate_must_be_trusted_and_name_the_host(
    web, add_links, tmp_path, monkeypatch, trusted, host, added
):
    pem = tmp_path / "mock.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", pem, "-out", pem]
    subprocess.run([*make, "-subj", "/CN=mock", "-addext", "subjectAltName=DNS:photos.test"])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    web.socket = tls.wrap_socket(web.socket, server_side=True)
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: look_up("127.0.0.1", *a, **k))
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    url = web.photo_url(1).replace("http://127.0.0.1", f"https://{host}")
    job = add_links(url)
    assert job.totals["added"] == added
    assert added or "certificate is not trusted" in reasons(job)[url]


def test_a_contact_in_any_script_reaches_the_site(web, commands):
    commands.environment |= web.environment | {"ICONIC_CONTACT": "Łukasz l@example.org"}
    commands.run("add", "commons:fox", "--count", 1, "--workers", 1)
    agents = {request.headers["User-Agent"] for request in web.requests}
    assert ["(%C5%81ukasz l@example.org)" in agent for agent in agents] == [True]
