"""`--share`: a public link for raters, through one of Cloudflare's quick tunnels."""

import fcntl
import logging
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import Popen
from typing import IO

from django.conf import settings

from evaluation.crowd.prolific import polling
from iconic_site.serving.fronts import LOOPBACK, Front, say
from pipeline.errors import UserError
from pipeline.jobs.supervisor import Supervisor
from pipeline.storage.locks import data_folder_lock
from pipeline.storage.shared_address import share_address

log = logging.getLogger(__name__)

# It is printed in a box. The addresses of Cloudflare's terms and API are among other words.
ADDRESS = re.compile(r"(?:^|\| |INF )\s*(https://[a-z0-9.:-]+)\s*\|?$")
CONNECTED = re.compile(r"Registered tunnel connection|Connection \S+ registered")
ROUTINE = re.compile(r"^\S+ (DBG|INF) |^$")
OF_A_VISIT = re.compile(r" (dest|originService|cfRay)=")
CONNECT_SECONDS = 10
MOST_REFUSALS = 3
TERMS = """\
Raters' links begin with {address}; staff pages stay on this machine.
Raters' traffic passes through Cloudflare, which can read it.
Those links stop working when this command stops, and the next one gets another address."""


class Tunnel(Front):
    name = "cloudflared"
    missing = (
        "--share needs Cloudflare's cloudflared; install it with `brew install cloudflared`, "
        "or on Linux from https://pkg.cloudflare.com."
    )

    def __init__(self) -> None:
        if settings.PUBLIC_URL:
            raise UserError(
                "--share is for a site with no public address; unset ICONIC_PUBLIC_URL."
            )
        super().__init__()
        self.address = ""
        self.shared: IO[str] | None = None
        self.is_connected = False
        self.refusals = 0

    @contextmanager
    def prepared(self, port: int) -> Iterator[list[socket.socket]]:
        """The tunnel gets a port of its own, which is how the site knows what came through it."""
        refusal = "This site is shared already; stop the other `iconic serve --share` first."
        with (
            data_folder_lock(fcntl.LOCK_EX, refusal, "sharing.lock"),
            socket.create_server((LOOPBACK, 0), backlog=2048) as door,
        ):
            self.port = door.getsockname()[1]
            self.site_environment = {"ICONIC_SHARED_PORT": str(self.port)}
            try:
                yield [door]
            finally:
                self.forget_address()
                for listing in polling.rest_lost_listings():
                    say(f"Prolific still sends people to “{listing.study}”; pause it there.")

    def start(self, supervisor: Supervisor) -> None:
        # Rules in the user's own configuration would take the place of --url.
        configuration = settings.DATA_DIR / "cloudflared.yml"
        configuration.write_text("no-autoupdate: true\n")
        say("Asking Cloudflare for a link…")
        self.launch(
            supervisor,
            *("tunnel", "--config", configuration, "--no-autoupdate"),
            *("--protocol", "auto"),  # for networks that block UDP
            *("--metrics", f"{LOOPBACK}:0", "--grace-period", "1s"),
            *("--url", f"http://{LOOPBACK}:{self.port}"),
        )
        if not self.wait_for(lambda: self.address):
            raise self.failure()
        is_connected = self.wait_for(lambda: self.is_connected, CONNECT_SECONDS)
        say(TERMS.format(address=self.address))
        if not is_connected:
            say(
                "The link does not work yet: cloudflared is still trying to connect, for which "
                "this network must let port 7844 out. A study's page shows when it works."
            )

    def follow(self, child: Popen[bytes]) -> None:
        self.is_connected, self.refusals = False, 0
        super().follow(child)
        self.forget_address()

    def forget_address(self) -> None:
        shared, self.shared = self.shared, None
        if shared:
            shared.close()

    def read(self, line: str, child: Popen[bytes]) -> None:
        if not self.shared and (found := ADDRESS.search(line)):
            self.move_to(found[1])
        elif CONNECTED.search(line):
            self.is_connected, self.refusals = True, 0
            self.note_running()
        elif not (ROUTINE.search(line) or OF_A_VISIT.search(line)):
            self.note_trouble(line)
            # Cloudflare forgets the tunnel of a laptop that slept, and cloudflared never gives up.
            self.refusals += "Register tunnel error" in line and "Unauthorized" in line
            if self.is_connected and self.refusals >= MOST_REFUSALS:
                child.terminate()

    def move_to(self, address: str) -> None:
        self.shared = share_address(address)
        log.info("Raters' links now begin with %s", address)
        if self.address:
            say(
                f"The tunnel was replaced, so links to {self.address} no longer work. "
                f"Raters' links now begin with {address}; hand them out again."
            )
        self.address = address

    def failure(self) -> UserError:
        reason = self.last_words or "it gave no reason"
        return UserError(
            f"cloudflared got no link from Cloudflare ({reason}); "
            "check this machine's connection, and try again in a minute."
        )
