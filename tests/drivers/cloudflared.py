"""A stand-in for `cloudflared tunnel --url` and Cloudflare's edge, all on loopback.

It takes the real program's flags, prints its lines on standard error, and passes requests on with
Cloudflare's headers. Each run has a new address, https://localhost:PORT. Its first argument is a
folder with `edge.pem`; a file there named `offline`, `blocked` or `forgotten` causes that fault.
"""

import argparse
import json
import os
import ssl
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

VISITOR = "203.0.113.9"
EDGE = "connIndex=0 event=0 ip=198.51.100.7"
HOP_BY_HOP = ("connection", "transfer-encoding", "content-length")


def log(level, message):
    print(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {level} {message}", file=sys.stderr, flush=True)


class Edge(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        headers = {name.title(): value for name, value in self.headers.items()} | {
            "Cf-Connecting-Ip": VISITOR,
            "Cf-Ray": "8f1c2d3e4a5b6c7d-AMS",
            "Cf-Visitor": '{"scheme":"https"}',
            "Host": "four-quite-random-words.trycloudflare.com",
            "X-Forwarded-For": ",".join([*self.headers.get_all("X-Forwarded-For", []), VISITOR]),
            "X-Forwarded-Proto": "https",
        }
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection(self.server.origin)) as origin:
            origin.request(self.command, self.path, sent or None, headers)
            response = origin.getresponse()
            body = response.read()
        # The real one writes this line only when a visitor leaves early.
        log("ERR", f'Request failed error="context canceled" dest=https://x{self.path} {EDGE}')
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in HOP_BY_HOP:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = relay


def parse(arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("command", choices=["tunnel"])
    parser.add_argument("--url", required=True)
    parser.add_argument("--config", type=argparse.FileType())
    parser.add_argument("--no-autoupdate", action="store_true")
    parser.add_argument("--protocol", choices=["auto", "quic", "http2"])
    parser.add_argument("--metrics")
    parser.add_argument("--grace-period")
    return parser.parse_args(arguments)


def main(folder, options):
    started = {"pid": os.getpid(), "url": options.url, "variables": list(os.environ)}
    (folder / "run.json").write_text(json.dumps(started))
    log(
        "INF",
        "Thank you for trying Cloudflare Tunnel. See https://www.cloudflare.com/website-terms/",
    )
    log("INF", "Requesting new quick Tunnel on trycloudflare.com...")
    if (folder / "offline").exists():
        sys.exit(
            'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": '
            "dial tcp: lookup api.trycloudflare.com: no such host"
        )
    edge = ThreadingHTTPServer(("127.0.0.1", 0), Edge, bind_and_activate=False)
    edge.request_queue_size, edge.origin = 200, urlsplit(options.url).netloc
    edge.server_bind()
    edge.server_activate()
    edge.handle_error = lambda *_: None  # browsers hang up as they please
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "edge.pem")
    edge.socket = context.wrap_socket(edge.socket, server_side=True, do_handshake_on_connect=False)

    heading = (
        "Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):"
    )
    rows = [
        f"|  {row:{len(heading)}}  |" for row in (heading, f"https://localhost:{edge.server_port}")
    ]
    border = f"+{'-' * (len(heading) + 4)}+"
    for row in (border, *rows, border):
        log("INF", row)
    while (folder / "blocked").exists():
        log(
            "ERR",
            f'Failed to dial a quic connection error="timeout: no recent network activity" {EDGE}',
        )
        time.sleep(1)
    threading.Thread(target=edge.serve_forever, daemon=True).start()
    log("INF", f"Registered tunnel connection {EDGE} location=ams01 protocol=quic")
    while not (folder / "forgotten").exists():
        time.sleep(0.1)
    (folder / "forgotten").unlink()
    while True:
        log(
            "ERR",
            f'Register tunnel error from server side error="Unauthorized: Tunnel not found" {EDGE}',
        )
        time.sleep(0.1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), parse(sys.argv[2:]))
