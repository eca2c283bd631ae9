import fcntl
import os
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import IO, Any

from django.conf import settings

from iconic_site.accounts.tokens import local_token
from iconic_site.management.serving_options import port_number
from iconic_site.serving.server import LOOPBACK, listen, serving, serving_lock
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.views.links import remember_address, site_address


class Command(base.Command):
    help = "Serve the site for the Python client, which reads its address and a token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--owner", type=base.natural, metavar="PID", help="end with this parent process")
        add("--port", type=port_number, metavar="N", help="default: the last, or any free one")

    def handle(self, *args: Any, **options: Any) -> None:
        owner, port = options["owner"] or os.getppid(), options["port"] or usual_port()
        address = f"http://{LOOPBACK}:{port}"
        with serving(LOOPBACK, port, None, remember=False) as supervisor, serving_lock() as lock:
            take_links(lock, address)
            self.announce(f"{address}\n{local_token()}")
            while os.getppid() == owner:
                supervisor.tend()
                take_links(lock, address)
                time.sleep(0.5)


def usual_port() -> int:
    """The same as last time if it is free, so that raters' links outlast a notebook's restart."""
    kept = settings.DATA_DIR / "private-port"
    with suppress(OSError, ValueError, OverflowError, UserError):
        listen(LOOPBACK, port := int(kept.read_text())).close()
        return port
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    with serving_lock() as lock:
        if is_alone(lock):
            kept.write_text(str(port))
    return port


def is_alone(lock: IO[Any]) -> bool:
    """Whether no other site serves the folder. If so, the lock is now held as theirs would be."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    fcntl.flock(lock, fcntl.LOCK_SH)
    return True


def take_links(lock: IO[Any], address: str) -> None:
    """Links lead to whichever other site serves the folder, for as long as it does."""
    if is_alone(lock) and site_address() != address:
        remember_address(address)
