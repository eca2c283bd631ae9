"""`iconic serve --share`, with a stand-in for cloudflared."""

import json
import os
import shlex
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.conf import settings
from django.urls import is_valid_path
from playwright.sync_api import expect

from evaluation.models import Assignment, Rater
from evaluation.studies import lifecycle
from pipeline.storage.shared_address import shared_address
from tests.drivers import cloudflared
from tests.drivers.site import process_tree
from tests.iconic_site.fronts.support import (
    PATIENCE,
    answer_a_page,
    begin,
    expect_receipt,
    log_in,
    refusal,
)
from tests.iconic_site.test_roles import study as study
from tests.iconic_site.test_roles import urls as urls
from tests.support import eventually

POLL = 15_000  # milliseconds between a page's checks of its link


def certificate_and_key():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + secret


@pytest.fixture(autouse=True)
def edge(commands, tmp_path):
    """The stand-in's folder, first on PATH so that no real tunnel can open."""
    (tmp_path / "edge.pem").write_bytes(certificate_and_key())
    command = shlex.join([sys.executable, "-P", cloudflared.__file__, str(tmp_path)])
    (tmp_path / "cloudflared").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (tmp_path / "cloudflared").chmod(0o700)
    commands.environment["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    commands.environment["SSL_CERT_FILE"] = str(tmp_path / "edge.pem")
    return tmp_path


def its_run(edge):
    return json.loads((edge / "run.json").read_text())


def scanned(screenshot):
    picture = cv2.imdecode(np.frombuffer(screenshot, np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]


def test_no_staff_page_answers_through_the_shared_link(commands, study, edge, tab, urls):
    commands.environment |= {"TUNNEL_URL": "http://localhost:1", "AWS_SECRET_ACCESS_KEY": "x"}
    commands.serve("--share", "--workers", 0)
    assert commands.url.startswith("http://127.0.0.1:")
    assert not {"TUNNEL_URL", "AWS_SECRET_ACCESS_KEY"} & set(its_run(edge)["variables"])
    address, token = shared_address(), commands.run("token").stdout.split()[-1]
    log_in(tab, commands.login_link)
    cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
    tab.context.add_cookies([{"name": k, "value": v, "url": address} for k, v in cookies.items()])
    unused_login = urlsplit(commands.run("login").stdout.strip()).path

    for path in ("/", "/login/", unused_login, "/health", "/admin/", study.get_absolute_url()):
        assert tab.goto(address + path).status == 404
        expect(tab.get_by_role("heading")).to_have_text("This link does not work")

    admin = requests.Session()
    admin.trust_env, admin.verify = False, str(edge / "edge.pem")
    admin.headers = {
        "Cookie": "; ".join(map("=".join, cookies.items())),
        "Authorization": f"Bearer {token}",
        "X-Csrftoken": cookies["csrftoken"],
        "X-Forwarded-Host": f"127.0.0.1:{commands.port}",
        "X-Forwarded-Port": str(commands.port),
    }
    assert admin.get(commands.url + study.get_absolute_url(), allow_redirects=False).ok
    nothing = admin.get(f"{address}/r/nobody/").text
    odd = ["/admin", "//admin/", "/r/x/%2e%2e/%2e%2e/health", "/static/admin/css/base.css"]
    staff = [url for url in urls if not url.startswith(("/r/", "/join/"))] + odd
    for method in ("GET", "POST"):
        replies = {
            url: admin.request(method, address + url, allow_redirects=False) for url in staff
        }
        assert [u for u, r in replies.items() if (r.status_code, r.text) != (404, nothing)] == []
    assert admin.get(f"{address}/static/iconic/%2e%2e/admin/css/base.css").status_code == 404

    # The port decides, whatever a request says of itself.
    local_looking = {"Host": f"127.0.0.1:{commands.port}"}
    assert admin.get(f"{its_run(edge)['url']}/health", headers=local_looking).status_code == 404
    assert admin.get(study.link.removesuffix("/")).url == study.link

    assert "shared already" in refusal(commands, "--share")
    assert shared_address() == address


def test_every_raters_view_is_shareable_and_no_other(urls):
    for url in urls:
        if match := is_valid_path(url):
            assert hasattr(match.func, "shareable") == url.startswith(("/r/", "/join/")), url


def test_a_room_joins_by_the_code_and_goes_on_when_the_address_changes(commands, pilot, edge, tab):
    commands.serve("--share", "--workers", 0)
    first = pilot.link
    assert first.startswith("https://localhost:")
    tab.clock.install()
    log_in(tab, commands.login_link)
    tab.goto(commands.url + pilot.get_absolute_url())
    expect(tab.get_by_text("reached the site through Cloudflare")).to_be_visible(**PATIENCE)
    assert scanned(tab.locator(".qr").screenshot()) == first
    tab.get_by_role("link", name="Show to a room").click()
    tab.wait_for_url("**/room/")
    assert scanned(tab.screenshot()) == first

    rater = tab.context.new_page()
    begin(rater, first)
    answer_a_page(rater)
    (cookie,) = [each for each in tab.context.cookies() if each["name"] == "rater"]
    assert cookie["secure"]

    (edge / "forgotten").touch()
    eventually(lambda: shared_address() and pilot.link != first)
    tab.clock.fast_forward(POLL)
    expect(tab.get_by_role("heading")).to_have_text(pilot.link, **PATIENCE)
    rater.goto(shared_address() + urlsplit(rater.url).path)
    answer_a_page(rater)
    expect_receipt(rater)
    assert Assignment.objects.filter(rater=Rater.objects.get()).exclude(submitted=None).count() == 2

    log = settings.LOG_FILE.read_text()
    assert "Tunnel not found" in log
    for private in (cookie["value"], pilot.code, cloudflared.VISITOR, "198.51.100.7"):
        assert private not in log

    lifecycle.pause_study(pilot)
    tab.clock.fast_forward(POLL)
    expect(tab.get_by_role("status")).to_contain_text("Nobody can join", **PATIENCE)

    pid = its_run(edge)["pid"]
    processes = [pid, *process_tree(commands.server.pid)]
    tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 5)  # no poll meets a dying server
    commands.stop(signal.SIGKILL)
    assert pilot.link.startswith(commands.url)
    eventually(lambda: not any(map(is_alive, processes)))
    tab.clock.fast_forward(POLL)
    expect(tab.get_by_role("status")).to_contain_text("site is not answering", **PATIENCE)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_what_stops_a_tunnel_is_said_in_a_sentence(commands, edge):
    (edge / "offline").touch()
    assert "no such host); check this machine's connection" in refusal(commands, "--share")
    assert shared_address() == ""

    commands.environment["ICONIC_PUBLIC_URL"] = "https://localhost:1"
    assert "unset ICONIC_PUBLIC_URL" in refusal(commands, "--share")

    commands.environment |= {"ICONIC_PUBLIC_URL": "", "PATH": str(edge / "empty")}
    assert "`brew install cloudflared`" in refusal(commands, "--share")
