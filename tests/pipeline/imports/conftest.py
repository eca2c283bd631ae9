import socket

import pytest

from iconic_site import environment
from pipeline.sources.services import commons, flickr, inaturalist
from pipeline.sources.web import client as web_module
from tests.mock_web import MockWeb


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
        settings.ALLOWED_NETWORKS = environment.allowed_networks()
        settings.WEB_MIRRORS = environment.web_mirrors()
        yield server
