"""Serving the site: gunicorn beside the queue and workers."""

import logging
import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from pipeline.errors import UserError
from pipeline.jobs.supervisor import Supervisor, core_count, supervising
from pipeline.management.base import add_workers_argument, natural
from pipeline.views.links import remember_address

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = ("0.0.0.0", "::")
MOST_PROCESSES = 8


def port_number(text: str) -> int:
    if natural(text) > 65535:
        raise ArgumentTypeError("ports end at 65535")
    return int(text)


def add_serving_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default=LOOPBACK, metavar="H", help=f"default: {LOOPBACK}")
    parser.add_argument("--port", type=port_number, default=8000, metavar="N", help="default: 8000")
    add_workers_argument(parser)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()  # Python appends the address
        raise UserError(
            f"Cannot serve on {host}, port {port} ({reason}); choose another --port or --host."
        ) from error


def allowed_hosts(host: str) -> list[str]:
    """The names that the server answers to, besides loopback's and the public one."""
    # Other devices know this machine by names and addresses that it cannot list.
    if host in EVERY_ADDRESS and not settings.PUBLIC_URL and not settings.LISTED_HOSTS:
        return ["*"]
    return [*settings.LISTED_HOSTS, in_url(host)]


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


@contextmanager
def serving(host: str, port: int, workers: int | None) -> Iterator[Supervisor]:
    """The block begins once the site answers. The socket is opened here, to fail at once."""
    with listen(host, port) as listener, supervising(workers) as supervisor:
        supervisor.environment["ICONIC_ALLOWED_HOSTS"] = " ".join(allowed_hosts(host))
        supervisor.start_module(
            "The web server",
            "iconic_site.serving.server_process",
            listener.fileno(),
            min(core_count(), MOST_PROCESSES),
            sockets=[listener.fileno()],
        )
        supervisor.wait_until_ready()

        port = listener.getsockname()[1]
        name = LOOPBACK if host in EVERY_ADDRESS else in_url(host)
        remember_address(settings.PUBLIC_URL or f"http://{name}:{port}")
        log.info("Serving on port %s", port)
        print(f"Data and log: {settings.DATA_DIR}", file=sys.stderr)
        if host in EVERY_ADDRESS and not settings.PUBLIC_URL:
            print("For links that work on other devices, set ICONIC_PUBLIC_URL.", file=sys.stderr)
        yield supervisor
        log.info("Stopping")
