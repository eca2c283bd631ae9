"""`--https`: Caddy in front of the site, with a certificate that it obtains and renews."""

import errno
import json
import re
import socket
import ssl
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen

from django.conf import settings

from iconic_site.serving.caddy_configuration import HTTP_PORT, HTTPS_PORT, Name, configuration
from iconic_site.serving.fronts import LOOPBACK, Front, say
from pipeline.errors import UserError
from pipeline.jobs.supervisor import START_SECONDS, Supervisor

LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
NAME = re.compile(rf"(localhost|(?:{LABEL}\.)+(?=[a-z]){LABEL})(?::([0-9]{{1,5}}))?")


def site_name(text: str) -> Name:
    """Nothing but a domain and a port gets into Caddy's configuration."""
    domain, colon, port = text.lower().removeprefix("https://").removesuffix("/").partition(":")
    with suppress(UnicodeError):
        if found := NAME.fullmatch(domain.encode("idna").decode() + colon + port):
            name = Name(found[1], int(found[2] or HTTPS_PORT))
            if 0 < name.port <= 65535 and name.port != HTTP_PORT:
                return name
    raise ArgumentTypeError(
        f"{text!r} is not a name to serve at; write one like study.example.org or localhost:8443"
    )


class Caddy(Front):
    name = "caddy"
    missing = (
        "--https needs Caddy; install it with `sudo apt install caddy` or `brew install caddy`, "
        "or see https://caddyserver.com/docs/install."
    )

    def __init__(self, site: Name, host: str | None) -> None:
        if settings.PUBLIC_URL not in ("", site.address):
            raise UserError(f"ICONIC_PUBLIC_URL is not {site.address}; unset it to use --https.")
        super().__init__()
        self.site = site
        self.host = host or (LOOPBACK if site.is_local else "")  # the last is every address
        self.site_environment = {"ICONIC_PUBLIC_URL": site.address}
        self.is_listening = False
        self.refusal = ""  # the certificate authority's

    @contextmanager
    def prepared(self, port: int) -> Iterator[list[socket.socket]]:
        if port in self.site.ports:
            raise UserError(f"Caddy needs port {port}; give the site behind it another --port.")
        for wanted in self.site.ports:
            if self.is_taken(wanted):
                raise taken(wanted)
        self.upstream = port
        yield []

    def is_taken(self, port: int) -> bool:
        """Caddy would share a port with another Caddy, and each would get half the visitors."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host, port), family=family).close()
        except PermissionError:  # Caddy may have a right that Python lacks
            with suppress(OSError), self.connect(port):
                return True
        except OSError as error:
            return error.errno == errno.EADDRINUSE
        return False

    def connect(self, port: int) -> socket.socket:
        return socket.create_connection((self.host or LOOPBACK, port), timeout=2)

    def start(self, supervisor: Supervisor) -> None:
        file = settings.DATA_DIR / "caddy" / f"port-{self.site.port}.json"
        file.parent.mkdir(mode=0o700, exist_ok=True)
        file.write_text(json.dumps(configuration(self.site, self.host, self.upstream)))
        folder = str(settings.DATA_DIR)  # Caddy keeps everything in `caddy` there
        self.launch(
            supervisor, "run", "--config", file, XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder
        )
        if not self.wait_for(lambda: self.is_listening):
            raise self.failure()
        if not self.wait_for(self.has_certificate, seconds=2):
            say(f"Getting a certificate for {self.site.domain}…")
            self.wait_for(lambda: self.refusal or self.has_certificate())
            if not self.has_certificate():
                raise self.no_certificate()
        if self.site.has_own_authority:
            say(
                f"Browsers will warn of the certificate for {self.site.domain}, unless they trust "
                f"{folder}/caddy/pki/authorities/local/root.crt."
            )

    def has_certificate(self) -> bool:
        """Without one, Caddy breaks off the handshake. Whose it is does not matter here."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with suppress(OSError), self.connect(self.site.port) as connection:
            context.wrap_socket(connection, server_hostname=self.site.domain).close()
            return True
        return False

    def read(self, line: str, child: Popen[bytes]) -> None:
        try:
            entry = dict(json.loads(line))
        except (TypeError, ValueError):  # as its last line is, when it cannot start
            entry = {"level": "error", "msg": line}
        message, error = entry.get("msg", ""), entry.get("error", "")
        if message == "serving initial configuration":
            self.is_listening = True
            self.note_running()
        # An entry's other fields can describe a visitor, so none of them is kept.
        if message and entry.get("level") not in ("debug", "info", "warn"):
            self.note_trouble(f"{message}: {error}" if error else message)
            if entry.get("logger") == "tls.obtain":
                self.refusal = self.refusal or " ".join(error.split())

    def failure(self) -> UserError:
        port = re.search(r":(\d+): bind: ", self.last_words)
        if port and "address already in use" in self.last_words:
            return taken(int(port[1]))
        if port and "permission denied" in self.last_words:
            return UserError(
                f"Caddy may not use port {port[1]}; allow it with `sudo setcap "
                f"cap_net_bind_service=+ep $(realpath {self.program.command[0]})`."
            )
        return UserError(f"Caddy could not start ({self.last_words or 'it gave no reason'}).")

    def no_certificate(self) -> UserError:
        reason = self.refusal or self.last_words or f"none came in {START_SECONDS} seconds"
        ports = " and ".join(f"port {port}" for port in self.site.ports)
        return UserError(
            f"Caddy got no certificate for {self.site.domain} ({reason}); check that the name "
            f"leads to this machine, and that the internet can reach it on {ports}."
        )


def taken(port: int) -> UserError:
    return UserError(
        f"Another program is using port {port}; stop it (the Caddy package's own service stops "
        "with `sudo systemctl disable --now caddy`), or put Iconic behind it as "
        "docs/deployment.md describes."
    )
