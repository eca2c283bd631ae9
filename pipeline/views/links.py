"""Links that work outside the browser they were made in."""

from urllib.parse import urlsplit

from django.conf import settings

from pipeline.storage.shared_address import shared_address


def remember_address(address: str) -> None:
    """Record where the site is served, for links that other commands print."""
    (settings.DATA_DIR / "address").write_text(address)


def site_address() -> str:
    served = settings.DATA_DIR / "address"
    return settings.PUBLIC_URL or (
        served.read_text() if served.exists() else "http://127.0.0.1:8000"
    )


def absolute(path: str) -> str:
    """A link for staff."""
    return site_address() + path


def for_raters(path: str) -> str:
    return (shared_address() or site_address()) + path


def is_lost(link: str) -> bool:
    """Whether it leads to a tunnel that has closed. No later one gets the same address."""
    is_tunnels = (urlsplit(link).hostname or "").endswith(".trycloudflare.com")
    return is_tunnels and not link.startswith(for_raters("/"))


def is_local(address: str) -> bool:
    name = urlsplit(address).hostname or ""
    return name in ("localhost", "127.0.0.1", "::1") or name.endswith(".localhost")


def is_local_only() -> bool:
    return not shared_address() and is_local(site_address())
