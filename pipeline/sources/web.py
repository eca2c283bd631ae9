"""Fetching from the web: only from allowed addresses, at each site's pace, through its faults."""

import json
import os
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from importlib.metadata import version
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import urlencode, urljoin

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError, SSLError
from urllib3.util import Url, parse_url

from pipeline.errors import UserError
from pipeline.sources.addresses import allowed_networks, may_reach
from pipeline.vision.decode import BadPhoto

T = TypeVar("T")

MAX_BYTES = 250_000_000
MAX_REDIRECTS = 5
# Seconds before each further try, and the least after a 429 that names no time.
PAUSES = (1.0, 2.0, 5.0)
THROTTLED_PAUSE = 5.0
# Each hop is checked, and each body measured, here.
BY_HAND: dict[str, Any] = {"retries": False, "redirect": False, "preload_content": False}


class Limit(NamedTuple):
    """What a site allows all workers together: requests at once (0 for any), and their pace."""

    name: str
    lanes: int = 0
    interval: float = 0
    bytes_per_second: float = float("inf")


class Turns(Protocol):
    def take(self, limit: Limit) -> AbstractContextManager[list[int]]:
        """Wait for a turn. The block appends the number of bytes it received."""

    def hold(self, limit: Limit, seconds: float) -> None:
        """Let nobody take a turn for this long."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Unavailable(BadPhoto):
    """A fault that may pass. `wait` is how long the site asked everybody to stay away."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Unreachable(Unavailable):
    """No answer came at all."""


def retry_after(reply: Reply) -> float:
    with suppress(KeyError, InvalidHeader):
        return urllib3.Retry().parse_retry_after(reply.headers["Retry-After"])
    return THROTTLED_PAUSE if reply.status == 429 else 0


class Client:
    """Safe to share between threads. A request that cannot succeed raises BadPhoto."""

    def __init__(self, turns: Turns, contact: str) -> None:
        self.turns = turns
        self.allowed = allowed_networks()
        self.timeout = float(os.environ.get("ICONIC_WEB_TIMEOUT", 20))
        self.agent = f"Iconic/{version('iconic')} ({contact}) urllib3/{urllib3.__version__}"
        self.pools = urllib3.PoolManager(num_pools=20, maxsize=8)

    def download(self, url: str, limit: Limit, headers: dict[str, str] | None = None) -> bytes:
        return self._patiently(url, limit, headers or {}, lambda reply: reply.body)

    def ask(
        self, url: str, query: Mapping[str, Any], limit: Limit, read: Callable[[Any, Reply], T]
    ) -> T:
        """Call a JSON API. `read` may raise Unavailable for an error inside a 200."""

        def parse(reply: Reply) -> T:
            try:
                return read(json.loads(reply.body), reply)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise Unavailable("Its answer made no sense; try again later.") from error

        try:
            return self._patiently(f"{url}?{urlencode(query)}", limit, {}, parse)
        except BadPhoto as error:
            raise UserError(f"{limit.name} could not be searched. {error}") from None

    def _patiently(
        self, url: str, limit: Limit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        # Being told to wait is no sign of a dead link, so it has more tries of its own.
        pauses, waits_left = list(PAUSES), 8
        while True:
            try:
                with self.turns.take(limit) as received:
                    try:
                        reply = self._follow(url, headers)
                        received.append(len(reply.body))
                        return parse(_successful(reply))
                    except Unavailable as fault:
                        if fault.wait:
                            self.turns.hold(limit, fault.wait)
                        raise
            except Unavailable as fault:
                if fault.wait and waits_left:
                    waits_left -= 1
                elif pauses and not fault.wait:
                    time.sleep(pauses.pop(0))
                else:
                    raise

    def _follow(self, url: str, headers: dict[str, str]) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._request(_parsed(url), headers)
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply
            with suppress(ValueError):
                url = urljoin(url, reply.headers["Location"])
        raise BadPhoto("Its link redirects without end; find its current address.")

    def _request(self, url: Url, headers: dict[str, str]) -> Reply:
        """Connect to an address that was checked, so that DNS cannot change its answer between."""
        host = (url.host or "").strip("[]")
        headers = {"Host": url.netloc or "", "User-Agent": self.agent, **headers}
        tls = {"server_hostname": host, "assert_hostname": host} if url.scheme == "https" else {}
        for address in self._addresses(host):
            pool = self.pools.connection_from_host(address, url.port, url.scheme, tls)
            try:
                response = pool.urlopen(
                    "GET", url.request_uri, headers=headers, timeout=self.timeout, **BY_HAND
                )
                return self._receive(response)
            except (HTTPError, OSError) as error:
                if isinstance(error, SSLError) and "certificate" in repr(error).lower():
                    raise BadPhoto(
                        "Its site's certificate is not trusted; check the link."
                    ) from error
        raise Unreachable("Its site did not answer; check the network, then try again.")

    def _addresses(self, host: str) -> list[str]:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise Unreachable("Its site was not found; check the link and the network.") from error
        if not all(may_reach(str(each[4][0]), self.allowed) for each in found):
            raise BadPhoto(
                "Its link leads to a private address; "
                "the operator can allow that with ICONIC_ALLOWED_NETWORKS."
            )
        # One address of each family, since a machine may lack either.
        return list({family: str(address[0]) for family, *_, address in found}.values())

    def _receive(self, response: urllib3.BaseHTTPResponse) -> Reply:
        body, deadline = bytearray(), time.monotonic() + 10 * self.timeout
        stated = getattr(response, "length_remaining", None) or 0
        try:
            while max(stated, len(body)) <= MAX_BYTES:
                if not (part := response.read1(1 << 16, decode_content=True)):
                    return Reply(response.status, response.headers, bytes(body))
                body += part
                if time.monotonic() > deadline:
                    raise TimeoutError
            raise BadPhoto(f"It is larger than {MAX_BYTES // 10**6} MB; link to a smaller copy.")
        finally:
            response.close()  # A connection that was read to its end has gone back to the pool.


def _parsed(url: str) -> Url:
    with suppress(LocationParseError):
        if (parsed := parse_url(url)).scheme in ("http", "https") and parsed.host:
            return parsed
    raise BadPhoto("Its link is not a web address; write one that starts with http:// or https://.")


def _successful(reply: Reply) -> Reply:
    if reply.status in (200, 206):
        return reply
    if reply.status in (408, 429) or reply.status >= 500:
        message = f"Its site is busy or failing (HTTP {reply.status}); try again later."
        raise Unavailable(message, retry_after(reply))
    raise BadPhoto(f"Its link is dead or closed (HTTP {reply.status}); find its current address.")


def host_of(url: str) -> str:
    return _parsed(url).host or ""
