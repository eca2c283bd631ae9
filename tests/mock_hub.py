"""A stand-in for the model hub, on loopback, that serves one file under every name."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONTENT = bytes(range(250)) * 100_000  # 25 MB; the hub's client writes 10 at a time
HALF = len(CONTENT) // 2


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.begin(self.server.status, len(CONTENT))

    def do_GET(self):
        if "/resolve/" not in self.path:
            self.begin(404, 0)
            return
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        self.server.starts.append(start)
        self.begin(206 if start else 200, len(CONTENT) - start)
        with suppress(ConnectionError):
            self.wfile.write(CONTENT[start:HALF])
            self.server.flowing.wait()
            if not (self.server.drops_once and len(self.server.starts) == 1):
                self.wfile.write(CONTENT[max(start, HALF) :])

    def begin(self, status, length):
        self.send_response(status)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *arguments):
        pass


class MockHub(ThreadingHTTPServer):
    """Downloads pause halfway while `flowing` is clear. `starts` has each one's first byte."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.status, self.drops_once, self.starts = 200, False, []
        self.flowing = threading.Event()
        self.flowing.set()
        self.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.flowing.set()
        self.shutdown()
        self.server_close()
