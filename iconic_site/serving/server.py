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
from pipeline.links import remember_address
from pipeline.management.base import add_workers_argument, natural

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = ("0.0.0.0", "::")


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
        reason = str(error.strerror).partition(" (")[0].lower()
        raise UserError(
            f"Cannot serve on {host}, port {port} ({reason}); choose another --port or --host."
        ) from error


@contextmanager
def serving(host: str, port: int, workers: int | None) -> Iterator[Supervisor]:
    """The socket is opened here, so a taken port fails at once and links work when printed."""
    with listen(host, port) as listener, supervising(workers) as supervisor:
        name = f"[{host}]" if ":" in host else host
        everywhere = host in EVERY_ADDRESS
        port = listener.getsockname()[1]
        remember_address(settings.PUBLIC_URL or f"http://{LOOPBACK if everywhere else name}:{port}")
        allowed = supervisor.environment.get("ICONIC_ALLOWED_HOSTS", "")
        # Other devices know this machine by names and addresses that it cannot list.
        unnamed = everywhere and not settings.PUBLIC_URL
        hosts = "*" if unnamed and not allowed else f"{allowed} {name}"
        supervisor.environment["ICONIC_ALLOWED_HOSTS"] = hosts
        supervisor.start(
            *(sys.executable, "-P", "-m", "gunicorn", "iconic_site.wsgi", "--preload"),
            *("--config", "python:iconic_site.serving.gunicorn_config"),
            *("--bind", f"fd://{listener.fileno()}", "--workers", str(min(core_count(), 8))),
            sockets=[listener.fileno()],
        )
        log.info("Serving on port %s", port)
        print(f"Data and log: {settings.DATA_DIR}", file=sys.stderr)
        if unnamed:
            print("For links that work on other devices, set ICONIC_PUBLIC_URL.", file=sys.stderr)
        yield supervisor
        log.info("Stopping")
