"""What Caddy and the tunnel share: an installed program between visitors and the web server."""

import logging
import shutil
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from subprocess import Popen

from pipeline.errors import UserError
from pipeline.jobs.supervisor import START_SECONDS, Program, Supervisor

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
REST_SECONDS = 30  # after a failed start: both programs ask a service that limits its callers
# All that a front inherits. The site's secrets are none of its business, and its own variables
# could send visitors elsewhere.
INHERITED = ("PATH", "HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "NO_PROXY")


class Front(ABC):
    name: str  # of its program
    missing: str  # how to install that

    def __init__(self) -> None:
        if not (path := shutil.which(self.name)):
            raise UserError(self.missing)
        self.program = Program(self.name, [path], reader=self.follow)
        self.site_environment: dict[str, str] = {}  # what the web server must know of it
        self.last_words = ""
        self.has_ended = False

    @abstractmethod
    def prepared(self, port: int) -> AbstractContextManager[list[socket.socket]]:
        """Get ready for a site on this port, and give any more sockets that it must serve."""

    @abstractmethod
    def start(self, supervisor: Supervisor) -> None:
        """Return once visitors can come, or raise UserError."""

    @abstractmethod
    def read(self, line: str, child: Popen[bytes]) -> None:
        """Take in a line of the program's output, which may hold addresses and tokens."""

    @abstractmethod
    def failure(self) -> UserError:
        """Why it did not start."""

    def launch(self, supervisor: Supervisor, *arguments: str | Path, **variables: str) -> None:
        inherited = {k: v for k, v in supervisor.environment.items() if k.upper() in INHERITED}
        self.program.environment = inherited | variables
        self.program.command += map(str, arguments)
        supervisor.start(self.program)

    def follow(self, child: Popen[bytes]) -> None:
        assert child.stdout
        self.program.rests_until = time.monotonic() + REST_SECONDS
        with child.stdout as output:
            for line in output:
                try:
                    self.read(line.decode(errors="replace").strip(), child)
                except OSError as error:  # go on reading, or a full pipe would halt the program
                    log.warning("Could not act on what %s said: %s", self.name, error)
        self.has_ended = True

    def note_running(self) -> None:
        """If it dies from now on, it is replaced at once."""
        self.program.rests_until = 0

    def note_trouble(self, words: str) -> None:
        self.last_words = " ".join(words.split()).rstrip(".")
        log.warning("%s says: %s", self.name, self.last_words)

    def wait_for(self, condition: Callable[[], object], seconds: float = START_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if self.has_ended:
                raise self.failure()
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True


def say(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(message, file=sys.stderr)


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
