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


class Refusal(BadPhoto):
    """An answer that may be about this link or about every link. One does not say which."""

    def __init__(self, what: str, status: int) -> None:
        super().__init__(f"Its site {what} (HTTP {status}); try again later.")
        self.status = status


class Forbidden(Refusal):
    """Asking again at once would not help."""


class Failing(Refusal, Unavailable):
    """Asking again at once may."""


class Throttled(Exception):
    """The site asked everybody to stay away for a while. That is no fault of a link."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class RateLimiter(Protocol):
    def slot(self, limit: RateLimit) -> AbstractContextManager[Transfer]:
        """Wait until a request may be made, and count it for the length of the block.

        `Throttled` in the block pauses everybody. Rather than wait long, or go on asking a site
        that keeps throttling, the limiter raises an exception of its own.
        """


def retry_after(reply: Reply) -> float:
    with suppress(KeyError, InvalidHeader, ValueError, OverflowError):
        return urllib3.Retry().parse_retry_after(reply.headers["Retry-After"])
    return 0


class Client:
    """Safe to share between threads. A request that cannot succeed raises BadPhoto."""

    def __init__(
        self, transport: Transport, limiter: RateLimiter, mirrors: Mapping[str, str]
    ) -> None:
        """`mirrors` gives, by a source's name, an address to use in place of its public one."""
        self.transport, self.limiter, self.mirrors = transport, limiter, mirrors

    def get(self, url: str, limit: RateLimit) -> Reply:
        """For a caller with other links to go on with: it may raise Throttled."""
        return self._get_with_retries(url, limit, {}, lambda reply: reply)

    def touch(self, url: str, limit: RateLimit) -> None:
        """Ask for one byte, to see whether the site serves this link."""
        self.download(url, limit, {"Range": "bytes=0-0"})

    def download(self, url: str, limit: RateLimit, headers: dict[str, str]) -> bytes:
        return self._get_through_pauses(url, limit, headers, lambda reply: reply.body)

    def ask(
        self, url: str, query: Mapping[str, Any], limit: RateLimit, read: Callable[[Any, Reply], T]
    ) -> T:
        """Call a JSON API. `read` may raise Unavailable or Throttled for an error inside a 200."""

        def parse(reply: Reply) -> T:
            try:
                return read(json.loads(reply.body), reply)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise Unavailable("Its answer made no sense; try again later.") from error

        try:
            return self._get_through_pauses(f"{url}?{urlencode(query)}", limit, {}, parse)
        except BadPhoto as error:
            raise UserError(f"{limit.name} could not be searched. {error}") from None

    def _get_through_pauses(
        self, url: str, limit: RateLimit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        while True:
            with suppress(Throttled):  # the rate limiter does the waiting, and the giving up
                return self._get_with_retries(url, limit, headers, parse)

    def _get_with_retries(
        self, url: str, limit: RateLimit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        """Not by urllib3's Retry, which sees neither a body cut short nor an error inside a 200,
        and would sleep out a Retry-After in one thread while other workers went on asking.
        """
        for seconds in BACKOFF_SECONDS:
            with suppress(Unavailable):
                return self._get_once(url, limit, headers, parse)
            time.sleep(seconds)
        return self._get_once(url, limit, headers, parse)

    def _get_once(
        self, url: str, limit: RateLimit, headers: dict[str, str], parse: Callable[[Reply], T]
    ) -> T:
        with self.limiter.slot(limit) as transfer:
            reply = self.transport.get(url, headers)
            transfer.size = len(reply.body)
            return parse(_successful(reply))


def _successful(reply: Reply) -> Reply:
    status = reply.status
    if status in (200, 206):
        return reply
    failing, forbidden = status == 408 or status >= 500, status in (401, 403)
    if status == 429 or ((failing or forbidden) and retry_after(reply)):
        raise Throttled(retry_after(reply) or THROTTLED_PAUSE)
    if failing:
        raise Failing("is busy or failing", status)
    if forbidden:
        raise Forbidden("refuses access", status)
    raise BadPhoto(f"Its link is dead or closed (HTTP {status}); find its current address.")
