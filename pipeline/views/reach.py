"""Whether a link leads to this site, as far as a request from this machine can tell."""

import secrets
import socket
import ssl
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

HEADER = "Iconic-Check"
WAIT_SECONDS = 5
FAULTS = {
    socket.gaierror: "its name was not found",
    ssl.SSLCertVerificationError: "its certificate is not trusted",
    ssl.SSLError: "it offers no working HTTPS",
    TimeoutError: f"nothing answered within {WAIT_SECONDS} seconds",
    ConnectionRefusedError: "the connection was refused",
}
MISCONFIGURED = {
    301: "it redirects for ever, since the proxy does not send X-Forwarded-Proto",
    400: "the proxy does not pass on the public name as Host",
}


@dataclass(frozen=True)
class Reach:
    fault: str = ""  # why the link did not lead here
    is_private: bool = False  # it did, but by an address that the internet cannot use


def proof(challenge: str) -> str:
    """What only a holder of this site's secret key can answer."""
    return salted_hmac(HEADER, challenge, algorithm="sha256").hexdigest()


class ProofMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if challenge := request.META.get("HTTP_ICONIC_CHECK"):
            response[HEADER] = proof(challenge)
        return response


def check(link: str) -> Reach:
    """Open one of the site's own links. Redirects are not followed, and no page is read."""
    parts, challenge = urlsplit(link), secrets.token_hex(16)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    try:
        with closing(kind(parts.netloc, timeout=WAIT_SECONDS)) as connection:
            connection.request(
                "GET", parts.path, headers={HEADER: challenge, "User-Agent": "Iconic"}
            )
            peer = ip_address(connection.sock.getpeername()[0])
            with connection.getresponse() as response:
                status, is_ours = response.status, response.getheader(HEADER) == proof(challenge)
    except (OSError, HTTPException) as error:
        known = (fault for cause, fault in FAULTS.items() if isinstance(error, cause))
        return Reach(next(known, "the connection failed"))
    if not is_ours:
        return Reach(f"something other than this site answered, with status {status}")
    if status != 200:
        return Reach(MISCONFIGURED.get(status, f"this site answered with status {status}"))
    return Reach(is_private=not peer.is_global)
