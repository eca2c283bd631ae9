"""What a study's page says of its link. Every address here is on loopback."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from pipeline.storage.shared_address import share_address
from pipeline.views.reach import Reach, check
from tests.evaluation.support import launch, link_of


@pytest.fixture
def study(categories):
    return launch()


class Impostor(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(200)
        self.send_header("Iconic-Check", self.headers["Iconic-Check"])
        self.end_headers()


def test_only_this_site_passes_the_check(live_server, study, settings):
    assert check(live_server.url + link_of(study)) == Reach(is_private=True)
    assert not study.raters.exists()
    settings.ALLOWED_HOSTS = []
    assert "Host" in check(live_server.url + link_of(study)).fault

    with HTTPServer(("127.0.0.1", 0), Impostor) as other:
        Thread(target=other.handle_request).start()
        link = f"http://127.0.0.1:{other.server_port}{link_of(study)}"
        assert check(link).fault == "something other than this site answered, with status 200"
    assert check(link).fault == "the connection was refused"


def test_a_local_link_has_no_code(admin_client, study):
    assert "<svg" not in admin_client.get(study.get_absolute_url()).text
    assert admin_client.get(f"/studies/{study.pk}/room/").url == study.get_absolute_url()


def test_researchers_see_neither_link_nor_code(researcher_client, admin_client, study):
    with share_address("https://localhost:1"):
        for client, sees in ((admin_client, True), (researcher_client, False)):
            page = client.get(study.get_absolute_url()).text
            assert (study.code in page, 'class="qr"' in page) == (sees, sees)


def test_a_room_waits_for_a_tunnel_that_is_down(admin_client, study, settings):
    settings.SHARED_PORT = "9000"
    assert "The tunnel is down" in admin_client.get(study.get_absolute_url()).text
    assert study.code not in admin_client.get(f"/studies/{study.pk}/room/", follow=True).text
