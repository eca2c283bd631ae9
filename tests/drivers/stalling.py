"""Clients that hold connections to a site on loopback, and do not finish with them."""

import resource
import socket
from contextlib import ExitStack, contextmanager

HEAD = "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
FORM = "Content-Type: application/x-www-form-urlencoded\r\nCookie: csrftoken=" + "a" * 32 + "\r\n"
WAYS = {
    "nothing sent": "",
    "half a head": HEAD,
    "no body": HEAD + FORM + "Content-Length: 100\r\n\r\n",
    "no large body": HEAD + FORM + "Content-Length: 2000000\r\n\r\n",
    "no last chunk": HEAD + FORM + "Transfer-Encoding: chunked\r\n\r\n3\r\na=b\r\n",
    "no hanging up": HEAD + "Connection: close\r\n\r\n",
}


def allow_files(connections):
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, connections + 500), most))


@contextmanager
def stalled(port, path, count, way):
    """`count` connections, each of which has sent what `way` does and then falls silent."""
    sent = WAYS[way].format(method="POST" if FORM in WAYS[way] else "GET", path=path).encode()
    with ExitStack() as stack:
        held = []
        for _ in range(count):
            held.append(stack.enter_context(socket.create_connection(("127.0.0.1", port), 60)))
            held[-1].sendall(sent)
        yield held
