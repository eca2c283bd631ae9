"""The site's own error pages, in a rater's language where the visitor is one.

Django's look for a CSRF token first, and so would store any stranger's upload.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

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
    return failure(request, "broken", 500) or HttpResponse(render_to_string("500.html"), status=500)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(RATERS_PATHS):
        return unknown_link(request)
    return render(request, "404.html", status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "400.html", status=400)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "403.html", status=403)
