"""One GET that reaches only allowed addresses, and takes only so much time and memory."""

import socket
import ssl
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError, SSLError
from urllib3.util import Url, parse_url
from urllib3.util.ssl_match_hostname import CertificateError

from pipeline.sources.web.addresses import Network, may_reach
from pipeline.vision.decode import BadPhoto

MAX_BYTES = 250_000_000
MAX_REDIRECTS = 5
# Each hop is checked, and each body measured, here.
URLOPEN_OPTIONS: dict[str, Any] = {"retries": False, "redirect": False, "preload_content": False}


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    url: str = ""  # after any redirects


class Unavailable(BadPhoto):
    """A fault that may pass."""


class Unreachable(Unavailable):
    """No answer came at all."""


class Transport:
    def __init__(self, contact: str, allowed: Sequence[Network], timeout: float) -> None:
        contact = quote(contact, safe=" @:/+;,?=&%")  # a header holds ASCII only
        self.allowed, self.timeout = allowed, timeout
        self.agent = f"Iconic/{version('iconic')} ({contact}) urllib3/{urllib3.__version__}"
        self.pools = urllib3.PoolManager(num_pools=20, maxsize=8)

    def get(self, url: str, headers: dict[str, str]) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._request(_parsed(url), headers)
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply._replace(url=url)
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
                    "GET", url.request_uri, headers=headers, timeout=self.timeout, **URLOPEN_OPTIONS
                )
                return self._receive(response)
            except (HTTPError, OSError) as error:
                if _is_untrusted(error):
                    raise BadPhoto(
                        "Its site's certificate is not trusted; check the link."
                    ) from error
        raise Unreachable("Its site did not answer; check the network, then try again.")

    def _addresses(self, host: str) -> list[str]:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise Unreachable("Its site was not found; check the link and the network.") from error
        addresses = [(family, str(address[0])) for family, *_, address in found]
        if not all(may_reach(address, self.allowed) for _, address in addresses):
            raise BadPhoto(
                "Its link leads to a private address; "
                "the operator can allow that with ICONIC_ALLOWED_NETWORKS."
            )
        # One address of each family, since a machine may lack either.
        return list(dict(addresses).values())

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


def _is_untrusted(error: Exception) -> bool:
    """urllib3 wraps both a failed chain and a wrong host name in its own SSLError."""
    causes = (ssl.SSLCertVerificationError, CertificateError)
    return isinstance(error, SSLError) and any(isinstance(each, causes) for each in error.args)


def _parsed(url: str) -> Url:
    with suppress(LocationParseError):
        if (parsed := parse_url(url)).scheme in ("http", "https") and parsed.host:
            return parsed
    raise BadPhoto("Its link is not a web address; write one that starts with http:// or https://.")


def host_of(url: str) -> str:
    """Empty for what is not a web address."""
    with suppress(BadPhoto):
        return _parsed(url).host or ""
    return ""
