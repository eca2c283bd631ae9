"""Fetching from the web at each site's pace, and through its passing faults."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import urlencode

import urllib3
from urllib3.exceptions import InvalidHeader

from pipeline.errors import UserError
from pipeline.sources.web.transport import Reply, Transport, Unavailable
from pipeline.vision.decode import BadPhoto

T = TypeVar("T")

BACKOFF_SECONDS = (1.0, 2.0, 5.0)  # before each retry
THROTTLED_PAUSE = 5.0  # after a 429 that names no time
THROTTLED_RETRIES = 8  # counted apart, since being told to wait is no sign of a dead link


class RateLimit(NamedTuple):
    """What a site allows all workers together."""

    name: str
    concurrent: int = 0  # requests at once; 0 for any number, at any pace
    interval: float = 0  # seconds from the end of one request to the next in its slot
    bytes_per_second: float = float("inf")


@dataclass
class Transfer:
    """What a request received, for the rate limiter to pace the next by."""

    size: int = 0


class RateLimiter(Protocol):
    def slot(self, limit: RateLimit) -> AbstractContextManager[Transfer]:
        """Wait until a request may be made, and count it for the length of the block."""

    def pause(self, limit: RateLimit, seconds: float) -> None:
        """Let nobody begin a request for this long."""


def retry_after(reply: Reply) -> float:
    with suppress(KeyError, InvalidHeader):
        return urllib3.Retry().parse_retry_after(reply.headers["Retry-After"])
    return THROTTLED_PAUSE if reply.status == 429 else 0


class Client:
    """Safe to share between threads. A request that cannot succeed raises BadPhoto."""

    def __init__(
        self, transport: Transport, limiter: RateLimiter, mirrors: Mapping[str, str]
    ) -> None:
        """`mirrors` gives, by a source's name, an address to use in place of its public one."""
        self.transport, self.limiter, self.mirrors = transport, limiter, mirrors

    def download(self, url: str, limit: RateLimit, headers: dict[str, str] | None = None) -> bytes:
        return self._get_with_retries(url, limit, headers or {}, lambda reply: reply.body)

    def ask(
        self, url: str, query: Mapping[str, Any], limit: RateLimit, read: Callable[[Any, Reply], T]
    ) -> T:
        """Call a JSON API. `read` may raise Unavailable for an error inside a 200."""

        def parse(reply: Reply) -> T:
            try:
                return read(json.loads(reply.body), reply)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise Unavailable("Its answer made no sense; try again later.") from error

        try:
            return self._get_with_retries(f"{url}?{urlencode(query)}", limit, {}, parse)
        except BadPhoto as error:
            raise UserError(f"{limit.name} could not be searched. {error}") from None

    def _get_with_retries(
        self, url: str, limit: RateLimit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        """Not by urllib3's Retry, which sees neither a body cut short nor an error inside a 200,
        and would sleep out a Retry-After in one thread while other workers went on asking.
        """
        backoffs, throttled = list(BACKOFF_SECONDS), 0
        while True:
            try:
                return self._get_once(url, limit, headers, parse)
            except Unavailable as fault:
                if fault.retry_after:  # the rate limiter does the waiting
                    throttled += 1
                    if throttled > THROTTLED_RETRIES:
                        raise
                elif backoffs:
                    time.sleep(backoffs.pop(0))
                else:
                    raise

    def _get_once(
        self, url: str, limit: RateLimit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        with self.limiter.slot(limit) as transfer:
            try:
                reply = self.transport.get(url, headers)
                transfer.size = len(reply.body)
                return parse(_successful(reply))
            except Unavailable as fault:
                if fault.retry_after:  # before the slot is free, so that no request slips in
                    self.limiter.pause(limit, fault.retry_after)
                raise


def _successful(reply: Reply) -> Reply:
    if reply.status in (200, 206):
        return reply
    if reply.status in (408, 429) or reply.status >= 500:
        message = f"Its site is busy or failing (HTTP {reply.status}); try again later."
        raise Unavailable(message, retry_after(reply))
    raise BadPhoto(f"Its link is dead or closed (HTTP {reply.status}); find its current address.")
