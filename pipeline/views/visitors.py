"""Where a request comes from, whatever stands in front of the site."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any, TypeVar

from django.conf import settings
from django.http import HttpRequest

View = TypeVar("View", bound=Callable[..., Any])


def shareable(view: View) -> View:
    """Mark a rater's view. No other answers through the shared link."""
    view.shareable = True  # type: ignore[attr-defined]
    return view


def is_shared(request: HttpRequest) -> bool:
    """Whether it came through the shared link. The tunnel has a port of its own, so no header
    decides this."""
    return bool(settings.SHARED_PORT) and request.META["SERVER_PORT"] == settings.SHARED_PORT


def visitor_address(request: HttpRequest) -> str:
    """For counting a visitor's requests; never store it. IPv6 gives the /64 that they hold."""
    peer = request.META.get("REMOTE_ADDR", "")
    if is_shared(request):
        return counted(request.headers.get("Cf-Connecting-Ip", "")) or peer
    if settings.BEHIND_PROXY and is_proxy(peer):
        # The proxy writes the last one. Those before it are the visitor's own words.
        return counted(request.headers.get("X-Forwarded-For", "").rpartition(",")[2]) or peer
    return counted(peer)


def is_proxy(peer: str) -> bool:
    address = parsed(peer)
    return address is not None and any(address in network for network in settings.PROXIES)


def parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def counted(text: str) -> str:
    address = parsed(text)
    if isinstance(address, IPv6Address):
        return str(IPv6Network((address.packed, 64), strict=False))
    return str(address or "")
