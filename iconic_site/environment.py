"""Reading operators' variables for `settings`, and refusing values that cannot work."""

import os
import re
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
from django.http.request import split_domain_port

from pipeline.errors import UserError


def words(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def path(name: str) -> Path | None:
    given = os.environ.get(name)
    return Path(given).expanduser().resolve() if given else None


def url(name: str, example: str, *schemes: str) -> SplitResult | None:
    """The variable's value, if it is set. An error never repeats it: it may hold a password."""
    if not (text := os.environ.get(name, "").strip()):
        return None
    try:
        parts = urlsplit(text)
        usable = parts.scheme in schemes and parts.port != 0 and (parts.hostname or parts.path)
    except ValueError:
        usable = False
    if not usable or not text.lower().startswith(f"{parts.scheme}://"):
        raise malformed(name, example)
    return parts


def malformed(name: str, example: str) -> UserError:
    return UserError(f"{name} is not an address that Iconic can use; write it like {example}.")


def service(name: str, default: str) -> str:
    parts = url(name, default or "https://example.org/path", "http", "https")
    return parts.geturl().rstrip("/") if parts else default


def token(name: str) -> str:
    """An HTTP library would quote a malformed one in its error, so none gets that far."""
    text = os.environ.get(name, "").strip()
    if not re.fullmatch(r"[!-~]*", text):
        raise UserError(f"{name} holds a space or an odd character; copy the token alone.")
    return text


def require(name: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UserError(
            f"{name} needs the {extra} extra; run `pip install '.[{extra}]'` in Iconic's folder."
        )


def public_url() -> str:
    name, example = "ICONIC_PUBLIC_URL", "https://study.example.org, with no path"
    if not (parts := url(name, example, "http", "https")):
        return ""
    # Browsers send a name in its ASCII form, and leave a scheme's own port out.
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    with suppress(UnicodeError):
        domain, colon, port = host.partition(":")
        host = domain.encode("idna").decode() + colon + port
    if not split_domain_port(host)[0] or parts.path.strip("/") or parts.query:
        raise malformed(name, example)
    return f"{parts.scheme}://{host}"


def postgres() -> dict[str, Any] | None:
    name, example = "DATABASE_URL", "postgres://user:password@host:5432/database"
    if not (parts := url(name, example, "postgres", "postgresql")):
        return None
    if not parts.path.strip("/"):
        raise malformed(name, example)
    require(name, "postgres", "psycopg")
    database: dict[str, Any] = dict(dj_database_url.parse(os.environ[name].strip()))
    # Keepalives, so that no process waits for ever on a server that has vanished.
    keepalives = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5}
    options = keepalives | database.get("OPTIONS", {})
    return database | {"ENGINE": "iconic_site.postgres", "OPTIONS": options}


def redis_url() -> str:
    name, example = "REDIS_URL", "redis://:password@host:6379/0"
    if not url(name, example, "redis", "rediss", "unix"):
        return ""
    from redis import ConnectionPool

    text = os.environ[name].strip()
    try:
        ConnectionPool.from_url(text).make_connection()  # reads the options; connects nowhere
    except (TypeError, ValueError):
        raise malformed(name, example) from None
    return text


def bucket() -> dict[str, Any] | None:
    name, example = "ICONIC_S3_URL", "https://s3.example.org/bucket"
    if not (parts := url(name, example, "http", "https")):
        return None
    bucket_name, _, folder = parts.path.strip("/").partition("/")
    if not parts.hostname or not bucket_name or parts.username:
        raise malformed(name, example)
    require(name, "s3", "storages", "boto3")
    endpoint = f"{parts.scheme}://{parts.netloc}"
    return {
        "BACKEND": "pipeline.storage.s3.BucketStorage",
        "OPTIONS": {"endpoint_url": endpoint, "bucket_name": bucket_name, "location": folder},
    }


def networks(name: str, default: str = "") -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(word, strict=False) for word in words(name) or default.split()]
    except ValueError as error:
        raise UserError(f"In {name}, {error}; write networks such as 10.1.0.0/16.") from error


def web_timeout() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get("ICONIC_WEB_TIMEOUT") or 20)
        if 0 < seconds <= 3600:
            return seconds
    raise UserError(
        "ICONIC_WEB_TIMEOUT is not a number of seconds up to 3600; write one, as in 20."
    )


def web_mirrors() -> dict[str, str]:
    """By a source's name. Every service has a variable, like ICONIC_COMMONS_API for `commons`."""
    mirrors = {"flowers": os.environ.get("ICONIC_FLOWERS_URL", "")}
    for name, address in os.environ.items():
        if service := re.fullmatch(r"ICONIC_(\w+)_API", name):
            mirrors[service[1].lower()] = address
    return {source: address for source, address in mirrors.items() if address}
