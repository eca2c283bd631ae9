"""Requests to a site's API: its token, retries, and replies that are whole or else errors."""

import json as jsonlib
import os
import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from urllib.parse import unquote, urlencode, urlsplit

from iconic_client import frames
from iconic_client.errors import IconicError, Unreachable
from iconic_client.files import AnyPath, is_folder, whole_file
from iconic_client.progress import bar, say

if TYPE_CHECKING:
    import pandas as pd
    from urllib3 import BaseHTTPResponse, PoolManager

T = TypeVar("T")

PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)  # seconds between tries: enough for a site to restart
CONNECT_SECONDS, READ_SECONDS = 30, 900  # the first also limits each piece that is sent
GATEWAY_ERRORS = (502, 503, 504)
LOOPBACK = ("localhost", "127.0.0.1", "::1")
PIECE = 2**18


class Secret(str):
    """Text that debuggers and verbose tracebacks do not show."""

    def __repr__(self) -> str:
        return "<secret>"


class Pieces(Protocol):
    """A body of known length, which is read afresh for each try."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[bytes]: ...


class TryAgain(Exception):
    """The request failed in a way that may pass."""


class Connection:
    def __init__(self, check: Callable[[], None] = lambda: None) -> None:
        """`check` comes before each try, and raises if that would be pointless."""
        self.url = ""
        self._check = check

    def point_at(self, url: str, token: Secret) -> None:
        self.url = checked_address(url)
        if not re.fullmatch(r"\s*[!-~]+\s*", token):
            raise IconicError("Give the token alone; make one under Account.")
        self._authorization = Secret(f"Bearer {token.strip()}")
        self._pools: dict[int, PoolManager] = {}  # by process, as a fork must share no socket
        self._has_answered = False

    def get(self, path: str, /, **query: Any) -> Any:
        return self.request("GET", path, query=query)

    def post(self, path: str, body: Any = None, /, **query: Any) -> Any:
        return self.request("POST", path, query=query, json=body)

    def patch(self, path: str, body: Any, /) -> Any:
        return self.request("PATCH", path, json=body)

    def delete(self, path: str, /, **query: Any) -> Any:
        return self.request("DELETE", path, query=query)

    def items(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """All of a list, a page at a time."""
        after = 0
        while after is not None:
            page = self.get(path, after=after, **query)
            yield from page["items"]
            after = page["next"]

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        json: Any = None,
        body: bytes | Pieces | None = None,
        content_type: str = "application/json",
    ) -> Any:
        """Send `json` or a raw `body`, and give the reply's JSON, or None if it has none."""
        if json is not None:
            body = jsonlib.dumps(json, default=plain).encode()
        headers = {}
        if body is not None:
            headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
        if method != "GET":  # the same for every try, so that a lost reply creates nothing twice
            headers["Idempotency-Key"] = os.urandom(16).hex()
        return self._exchange(method, path, query or {}, self._read_json, body, headers)

    def fetch(self, path: str, /, **query: Any) -> bytes:
        return self._exchange("GET", path, query, lambda reply: reply.read())

    def save(self, path: str, to: AnyPath, /, **query: Any) -> Path:
        """Write a reply to a file, whole or not at all. In a folder, the site chooses its name."""

        def read(reply: "BaseHTTPResponse") -> Path:
            target = Path(to).expanduser()
            if is_folder(to):
                target /= offered_name(reply) or path.rpartition("/")[2]
            with whole_file(target) as file:
                file.writelines(pieces(reply, target.name))
            return target

        return self._exchange("GET", path, query, read)

    def table(self, path: str, /, **query: Any) -> "pd.DataFrame":
        def read(reply: "BaseHTTPResponse") -> "pd.DataFrame":
            try:
                return frames.read_lines(lines(pieces(reply, "Fetching")))
            except ValueError:
                raise TryAgain("the table was cut short") from None

        frame = self._exchange("GET", path, {"format": "jsonl", **query}, read)
        say(*frame.attrs.pop("notices"))
        return frame

    def _exchange(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any],
        read: Callable[["BaseHTTPResponse"], T],
        body: bytes | Pieces | None = None,
        headers: Mapping[str, str] = {},
    ) -> T:
        given = {name: value for name, value in query.items() if value is not None}
        url = f"{self.url}/api/{path}?{urlencode(given, doseq=True)}".rstrip("?")
        # A site that has never answered is more likely mistyped than restarting.
        pauses = iter(PAUSES if self._has_answered else PAUSES[:2])
        while True:
            self._check()
            try:
                return self._try(method, url, read, body, headers)
            except TryAgain as failure:
                reason, pause = str(failure), next(pauses, None)
            if pause is None:
                raise Unreachable(f"{self.url} gave no whole answer ({reason}); is it running?")
            time.sleep(pause)

    def _try(
        self,
        method: str,
        url: str,
        read: Callable[["BaseHTTPResponse"], T],
        body: bytes | Pieces | None,
        headers: Mapping[str, str],
    ) -> T:
        from urllib3.exceptions import HTTPError

        reply = None
        try:
            reply = self._pool().urlopen(
                method,
                url,
                body=body,
                headers={**headers, "Authorization": self._authorization},
                redirect=False,  # the token goes to this address and no other
                preload_content=False,
            )
            if reply.status >= 300:
                raise self._refusal(reply)
            self._has_answered = True
            return read(reply)
        except HTTPError as error:
            raise TryAgain(cause_of(error)) from None
        finally:
            if reply is not None:
                reply.close()  # of no effect once it is read to the end
                reply.release_conn()

    def _pool(self) -> "PoolManager":
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): new_pool(self.url)}
        return self._pools[os.getpid()]

    def _read_json(self, reply: "BaseHTTPResponse") -> Any:
        data = reply.read()
        if data and "json" not in reply.headers.get("Content-Type", ""):
            raise IconicError(f"{self.url} answers, but not as an Iconic site; check the address.")
        try:
            return None if reply.status == 204 else jsonlib.loads(data)
        except ValueError:
            raise TryAgain("the reply was cut short") from None

    def _refusal(self, reply: "BaseHTTPResponse") -> Exception:
        if location := reply.get_redirect_location():
            target = urlsplit(location)
            where = f"{target.scheme}://{target.netloc}" if target.netloc else target.path
            return IconicError(
                f"{self.url} redirects to {where}; give the address of the site itself.",
                reply.status,
            )
        sentence = code = ""
        with suppress(ValueError, LookupError, TypeError):
            said = jsonlib.loads(reply.read())
            sentence, code = str(said["detail"]), said.get("code", "")
        if reply.status in (*GATEWAY_ERRORS, 429):
            return TryAgain(sentence.rstrip(".") or f"status {reply.status}")
        other = f"{self.url} answers with status {reply.status}, and not as an Iconic site's API."
        return IconicError(sentence or other, reply.status, code)


class Part:
    """Some of the methods of `Iconic`."""

    _connection: Connection


def checked_address(url: str) -> str:
    """A refusal never repeats it: it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or "@" in parts.netloc or parts.query or parts.fragment:
        raise IconicError("Give the site's address alone, like https://study.example.org.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        warnings.warn("Without https://, others on the network can read the token.", stacklevel=4)
    return parts.geturl().rstrip("/").removesuffix("/api")


def new_pool(url: str) -> "PoolManager":
    from urllib.request import getproxies, proxy_bypass

    import urllib3

    timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS)
    options: dict[str, Any] = {"retries": False, "timeout": timeout, "maxsize": 8}
    site = urlsplit(url)
    proxy = getproxies().get(site.scheme)
    if not proxy or site.hostname in LOOPBACK or proxy_bypass(site.netloc):
        return urllib3.PoolManager(**options)
    parts = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=parts.auth and unquote(parts.auth))
    return urllib3.ProxyManager(parts._replace(auth=None).url, proxy_headers=login, **options)


def cause_of(error: BaseException) -> str:
    while (inner := error.__cause__) is not None:
        error = inner
    if "IncompleteRead" in repr(error) or "prematurely" in str(error):
        return "the reply was cut short"
    return str(getattr(error, "strerror", None) or error)


def plain(value: Any) -> Any:
    """For JSON: NumPy's numbers and arrays, a series, a set or a path."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    try:
        return list(value)
    except TypeError:
        raise IconicError(f"A {type(value).__name__} cannot be sent to the site.") from None


def pieces(reply: "BaseHTTPResponse", title: str) -> Iterator[bytes]:
    length = reply.headers.get("Content-Length")
    with bar(title, int(length) if length else None, unit="B") as shown:
        for piece in reply.stream(PIECE):
            shown.update(len(piece))
            yield piece


def lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *whole, rest = (rest + piece).split(b"\n")
        yield from whole


def offered_name(reply: "BaseHTTPResponse") -> str:
    from email.message import EmailMessage

    message = EmailMessage()
    message["Content-Disposition"] = reply.headers.get("Content-Disposition", "inline")
    return Path(message.get_filename("")).name.lstrip(".")
