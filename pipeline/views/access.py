"""Who may open what. Unless a view says otherwise, staff may read it and admins may post to it."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

View = TypeVar("View", bound=Callable[..., Any])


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


class AccessMiddleware(MiddlewareMixin):
    """Comes before anything that reads a body, so that a stranger's large one is never read."""

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        role = role_needed(request, view)
        if role == "token":
            request.user = AnonymousUser()
            return None
        if role == "public" and is_large(request):
            return HttpResponse(render_to_string("413.html"), status=413)
        if may_use(request, view):
            return None
        if not request.user.is_staff:
            return ask_for_login(request)
        if "HX-Request" in request.headers:  # the page was drawn while they were an admin
            return HttpResponse(status=403, headers={"HX-Refresh": "true"})
        raise PermissionDenied


def is_large(request: HttpRequest) -> bool:
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0) > settings.SMALL_REQUEST_BYTES
    except ValueError:
        return False  # Django then reads nothing


def ask_for_login(request: HttpRequest) -> HttpResponse:
    """The login leads back to the page that they were on, never to a part of it or an action."""
    is_part = "HX-Request" in request.headers
    page = request.get_full_path()
    if is_part or request.method not in ("GET", "HEAD"):
        page = referring_page(request)
    login = redirect_to_login(page)
    # htmx would follow a redirect, and draw the login form inside the page.
    return HttpResponse(status=401, headers={"HX-Redirect": login.url}) if is_part else login


def referring_page(request: HttpRequest) -> str:
    referer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referer, request.get_host()):
        return "/"
    return urlsplit(referer)._replace(scheme="", netloc="").geturl()
