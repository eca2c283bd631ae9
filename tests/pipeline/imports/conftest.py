import hashlib
import socket

import pytest

from iconic_site import environment
from pipeline.sources import flowers
from pipeline.sources.services import commons, flickr, inaturalist
from pipeline.sources.web import client as web_module
from tests.importing import add, tarred, write
from tests.mock_web import CONTACT, MockWeb, picture, reply


@pytest.fixture
def web(monkeypatch, settings, transactional_db):
    """The mock services, without their pauses. No other host can even be looked up."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "localhost" or host.startswith("127."), host
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(web_module, "BACKOFF_SECONDS", (0, 0))
    for service in (commons, flickr, inaturalist):
        monkeypatch.setattr(service, "CALLS", service.CALLS._replace(interval=0))
    with MockWeb() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        # This process has read its settings already; workers will read the variables.
        settings.ALLOWED_NETWORKS = environment.networks("ICONIC_ALLOWED_NETWORKS")
        settings.WEB_MIRRORS = environment.web_mirrors()
        settings.WEB_CONTACT = CONTACT
        yield server


@pytest.fixture
def add_links(tmp_path):
    return lambda *urls: add(write(tmp_path, {"fox.csv": "\n".join(["URL", *urls])}) / "fox.csv")


@pytest.fixture
def flower_set(web, monkeypatch):
    licence = b"daisy/1.jpg CC-BY by A - B - https://a/1\nroses/2.jpg CC-BY https://a/2 - by C\n"
    files = {"daisy/1.jpg": picture(1), "roses/2.jpg": picture(2), "LICENSE.txt": licence}
    data = tarred({f"flower_photos/{name}": data for name, data in files.items()})
    monkeypatch.setattr(flowers, "SIZE", len(data))
    monkeypatch.setattr(flowers, "SHA256", hashlib.sha256(data).hexdigest())
    monkeypatch.setattr(flowers, "PIECE_BYTES", 300)

    def ranged(request):
        first, last = map(int, request.headers["Range"].removeprefix("bytes=").split("-"))
        return reply(data[first : last + 1], 206)

    web.fixed["/flowers.tgz"] = ranged
