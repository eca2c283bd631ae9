"""Who may open what. Unless a view says otherwise, staff may read it and admins may post to it."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

View = TypeVar("View", bound=Callable[..., Any])

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


def open_to(role: str) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.role = role  # type: ignore[attr-defined]
        return view

    return mark


public = open_to("public")
any_staff = open_to("staff")
admin_only = open_to("admin")
# The API's addresses, where a login counts for nothing. It asks `may_use` about a token's owner.
by_token = open_to("token")


def role_needed(request: HttpRequest, view: Any) -> str:
    reading = request.method in ("GET", "HEAD") and not request.path.startswith("/admin/")
    return getattr(view, "role", "staff" if reading else "admin")


def may_use(request: HttpRequest, view: Any) -> bool:
    """The one rule for pages and the API."""
    role, user = role_needed(request, view), request.user
    return role == "public" or (user.is_staff and (role == "staff" or user.is_superuser))


class AccessMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        if role_needed(request, view) == "token":
            request.user = AnonymousUser()
            return None
        if may_use(request, view):
            return None
        if request.user.is_staff:
            raise PermissionDenied
        return redirect_to_login(request.get_full_path())


def allow(request: HttpRequest, action: str, *, times: int, seconds: int) -> bool:
    """Count an action from this address, and say whether it is within its limit.

    The count lives in this process's memory under a keyed hash, so no address is stored.
    """
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    address = forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
    key = salted_hmac(action, address).hexdigest()
    cache.add(key, 0, seconds)
    try:
        return cache.incr(key) <= times
    except ValueError:  # the count lapsed between the two calls
        return True
