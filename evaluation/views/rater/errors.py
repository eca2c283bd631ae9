"""The site's own error pages, in a rater's language where the visitor is one."""

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from evaluation.languages.speaking import visiting
from evaluation.views.rater.rendering import notice, unknown_link

RATERS_PATHS = ("/r/", "/join/")


def failure(request: HttpRequest, name: str, status: int) -> HttpResponse | None:
    """A notice, if the request failed in a rater's view."""
    if visit := getattr(request, "visit", None):
        with visiting(visit.words):
            return notice(name, status=status)
    return None


def server_error(request: HttpRequest) -> HttpResponse:
    return failure(request, "broken", 500) or defaults.server_error(request)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(RATERS_PATHS):
        return unknown_link(request)
    return defaults.page_not_found(request, exception)
