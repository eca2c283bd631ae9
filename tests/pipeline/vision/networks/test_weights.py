import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.vision.networks.weights import WeightsSource

WEIGHTS = WeightsSource(
    "someone/network", "ab" * 20, ("network.onnx",), "3 MB", "ICONIC_OTHER_WEIGHTS"
)
CONTENT = bytes(3_000_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        wanted = f"/someone/network/resolve/{WEIGHTS.revision}/network.onnx"
        self.send_response(self.server.status if self.path == wanted else 404)
        self.send_header("X-Repo-Commit", WEIGHTS.revision)
        self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        server.status = 200
        yield server
        server.shutdown()


def test_the_first_use_downloads_and_reports_megabytes(hub):
    reports = []
    file = WEIGHTS.fetch(None, lambda *numbers: reports.append(numbers))
    assert file.read_bytes() == CONTENT
    assert (reports[0], reports[-1]) == ((0, 3), (3, 3))


def test_a_later_use_needs_no_hub(hub):
    first = WEIGHTS.fetch(None)
    hub.status = 403
    assert WEIGHTS.fetch(None) == first


def test_a_refused_download_says_what_to_do(hub):
    hub.status = 403
    with pytest.raises(UserError, match=r"set ICONIC_OTHER_WEIGHTS to a folder .*someone/network"):
        WEIGHTS.fetch(None)


def test_a_named_folder_without_the_file_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"There is no .*network\.onnx"):
        WEIGHTS.fetch(tmp_path)
