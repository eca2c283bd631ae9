"""`iconic serve --https`, with the real Caddy on loopback. No public authority is asked."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
from argparse import ArgumentTypeError
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Thread
from zipfile import ZipFile

import pytest
import requests
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st

from evaluation.models import Rater
from iconic_site.serving.caddy import site_name
from iconic_site.serving.caddy_configuration import configuration
from pipeline.models import Import
from tests.drivers.site import process_tree
from tests.iconic_site.fronts.support import (
    answer_a_page,
    begin,
    expect_receipt,
    free_port,
    log_in,
    refusal,
)
from tests.support import drawn, eventually


@pytest.fixture
def caddy():
    if not (path := shutil.which("caddy")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Caddy is not on PATH")
    return path


def caddy_of(site):
    named = subprocess.run(["pgrep", "-x", "caddy"], capture_output=True).stdout.split()
    (pid,) = set(process_tree(site.server.pid)) & set(map(int, named))
    return pid


def test_from_consent_to_receipt_and_from_login_to_upload(caddy, commands, pilot, tab, tmp_path):
    commands.environment["HOME"] = str(home := tmp_path / "home")
    address = f"https://localhost:{(port := free_port())}"
    commands.serve("--https", f"localhost:{port}", "--workers", 1)
    assert commands.url == address
    assert commands.run("login").stdout.startswith(f"{address}/login/")
    assert pilot.link.startswith(f"{address}/join/")
    root = str(settings.DATA_DIR / "caddy/pki/authorities/local/root.crt")
    trusting = ssl.create_default_context(cafile=root)

    with ExitStack() as stalled:
        for _ in range(50):
            connection = socket.create_connection(("127.0.0.1", port))
            secure = stalled.enter_context(
                trusting.wrap_socket(connection, server_hostname="localhost")
            )
            head = f"POST /join/{pilot.code}/?participantId=P4RT HTTP/1.1\r\nHost: localhost\r\n"
            secure.sendall(f"{head}Content-Length: 99\r\n\r\n".encode())
        begin(tab, pilot.link)
        answer_a_page(tab)

    os.kill(caddy_of(commands), signal.SIGKILL)
    client = requests.Session()
    client.trust_env, client.verify = False, root

    def health():
        with suppress(requests.ConnectionError):
            return client.get(f"{address}/health", timeout=60)

    assert "Strict-Transport-Security" not in eventually(health).headers
    tab.reload()
    answer_a_page(tab)
    expect_receipt(tab)

    log_in(tab, commands.login_link)
    assert all(cookie["secure"] for cookie in tab.context.cookies())
    with ZipFile(archive := tmp_path / "photos.zip", "w") as photos:
        photos.writestr("balloon/1.jpg", drawn("balloon", 6)[0][1])
        photos.writestr("notes.bin", bytes(30_000_000))
    tab.get_by_role("link", name="Add photos").first.click()
    tab.set_input_files("#files", archive)
    tab.get_by_role("button", name="Add photos").click()
    eventually(lambda: tab.title() and Import.objects.filter(status="done").exists())
    download = tab.request.get(f"{address}/exports/picks.zip")
    assert ZipFile(BytesIO(download.body())).testzip() is None

    commands.stop()
    log = settings.LOG_FILE.read_text()
    for private in (Rater.objects.get().token, pilot.code, "P4RT", "127.0.0.1"):
        assert private not in log
    assert list(home.rglob("*addy*")) == []
    socket.create_server(("127.0.0.1", port)).close()


class RefusingAuthority(BaseHTTPRequestHandler):
    def do_GET(self):
        problem = {"type": "urn:ietf:params:acme:error:unauthorized", "detail": "Not for you"}
        self.send_response_only(403)
        self.send_header("Content-Type", "application/problem+json")
        self.end_headers()
        self.wfile.write(json.dumps(problem).encode())


def test_what_stops_https_is_said_in_a_sentence(caddy, commands, tmp_path):
    name = f"localhost:{(port := free_port())}"
    with socket.create_server(("127.0.0.1", port), reuse_port=True):  # as another Caddy would
        assert f"Another program is using port {port};" in refusal(commands, "--https", name)

    with HTTPServer(("127.0.0.1", 0), RefusingAuthority) as authority:
        Thread(target=authority.serve_forever, daemon=True).start()
        commands.environment["ICONIC_ACME_URL"] = f"http://127.0.0.1:{authority.server_port}/acme"
        said = refusal(commands, "--https", name)
        authority.shutdown()
    assert said.startswith("Error: Caddy got no certificate for localhost (")
    assert "Not for you" in said

    commands.environment["PATH"] = str(tmp_path)
    assert "`sudo apt install caddy`" in refusal(commands, "--https", name)


@pytest.mark.parametrize("name", ["study.example.org", "study.example.org:8443"])
def test_caddy_accepts_the_configuration_for_a_public_name(caddy, name, tmp_path):
    made = configuration(site_name(name), "", 8000)
    assert made["admin"]["disabled"]
    (tmp_path / "caddy.json").write_text(json.dumps(made))
    validate = [caddy, "validate", "--config", tmp_path / "caddy.json"]  # which starts nothing
    subprocess.run(validate, env={"HOME": str(tmp_path)}, check=True, timeout=60)


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("Study.Example.org", "https://study.example.org"),
        ("https://study.example.org:443/", "https://study.example.org"),
        ("bücher.example:8443", "https://xn--bcher-kva.example:8443"),
    ],
)
def test_a_name_is_taken_as_people_write_it(given, address):
    assert site_name(given).address == address


@pytest.mark.parametrize(
    "given",
    [
        *("", "study", "192.0.2.1", "*.example.org", "http://example.org", "example.org/path"),
        *("example.org:0", "example.org:80", "example.org:65536", "example.org:", "a..org"),
        *("example.org\n", "example.org {", "{env.HOME}.org", 'a.org","b.org', "me@example.org"),
    ],
)
def test_what_is_no_name_is_refused(given):
    with pytest.raises(ArgumentTypeError, match="not a name"):
        site_name(given)


@given(st.text(max_size=5), st.text(max_size=5))
def test_nothing_but_a_domains_letters_gets_into_the_configuration(before, after):
    with suppress(ArgumentTypeError):
        domain = site_name(f"{before}example.org{after}").domain
        assert set(domain) <= set("abcdefghijklmnopqrstuvwxyz0123456789.-")
