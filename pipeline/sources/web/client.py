"""Fetching from the web at each site's pace, and through its passing faults."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import urlencode

import urllib3
from urllib3.exceptions import InvalidHeader

from pipeline.errors import UserError
from pipeline.sources.web.transport import Reply, Transport, Unavailable
from pipeline.vision.decode import BadPhoto

T = TypeVar("T")

# Seconds before each further try, and the least after a 429 that names no time.
PAUSES = (1.0, 2.0, 5.0)
THROTTLED_PAUSE = 5.0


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


def retry_after(reply: Reply) -> float:
    with suppress(KeyError, InvalidHeader):
        return urllib3.Retry().parse_retry_after(reply.headers["Retry-After"])
    return THROTTLED_PAUSE if reply.status == 429 else 0


class Client:
    """Safe to share between threads. A request that cannot succeed raises BadPhoto."""

    def __init__(self, transport: Transport, turns: Turns, mirrors: Mapping[str, str]) -> None:
        """`mirrors` gives, by a source's name, an address to use in place of its public one."""
        self.transport, self.turns, self.mirrors = transport, turns, mirrors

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
                        reply = self.transport.get(url, headers)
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


def _successful(reply: Reply) -> Reply:
    if reply.status in (200, 206):
        return reply
    if reply.status in (408, 429) or reply.status >= 500:
        message = f"Its site is busy or failing (HTTP {reply.status}); try again later."
        raise Unavailable(message, retry_after(reply))
    raise BadPhoto(f"Its link is dead or closed (HTTP {reply.status}); find its current address.")
