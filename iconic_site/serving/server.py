"""Serving the site: the web server beside the queue and workers."""

import fcntl
import logging
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings

from evaluation.studies.copying import copy_for_running_studies
from iconic_site.serving.fronts import LOOPBACK, Front, in_url
from pipeline.errors import UserError
from pipeline.jobs.supervisor import Supervisor, core_count, supervising
from pipeline.views.links import remember_address

log = logging.getLogger(__name__)

EVERY_ADDRESS = ("0.0.0.0", "::")
MOST_PROCESSES = 8
FOR_OTHER_DEVICES = "For links that work on other devices, set ICONIC_PUBLIC_URL."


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


@contextmanager
def serving(
    host: str, port: int, workers: int | None, *, front: Front | None = None, remember: bool = True
) -> Iterator[Supervisor]:
    """The block begins once the site answers. Sockets are opened here, to fail at once.

    Without `remember`, links keep the address of the server that they have.
    """
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        port = listener.getsockname()[1]
        doors = stack.enter_context(front.prepared(port)) if front else []
        supervisor = stack.enter_context(supervising(workers))
        supervisor.environment["ICONIC_ALLOWED_HOSTS"] = " ".join(allowed_hosts(host))
        supervisor.environment |= front.site_environment if front else {}
        sockets = [each.fileno() for each in (listener, *doors)]
        for _ in range(min(core_count(), MOST_PROCESSES)):
            supervisor.start_module(
                "The web server", "iconic_site.serving.server_process", *sockets, sockets=sockets
            )
        supervisor.wait_until_ready()
        copy_for_running_studies()
        if front:
            front.start(supervisor)

        log.info("Serving on port %s", port)
        if remember:
            fcntl.flock(stack.enter_context(serving_lock()), fcntl.LOCK_SH)
            name = LOOPBACK if host in EVERY_ADDRESS else in_url(host)
            public = front.site_environment.get("ICONIC_PUBLIC_URL") if front else None
            remember_address(settings.PUBLIC_URL or public or f"http://{name}:{port}")
            print(f"Data and log: {settings.DATA_DIR}", file=sys.stderr)
            if host in EVERY_ADDRESS and not settings.PUBLIC_URL and not front:
                print(FOR_OTHER_DEVICES, file=sys.stderr)
        yield supervisor
        log.info("Stopping")


def serving_lock() -> IO[str]:
    """The file that is locked while the remembered address is being served."""
    return Path(settings.DATA_DIR, "serving.lock").open("a")
