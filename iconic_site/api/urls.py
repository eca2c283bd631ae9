"""The API's place among the site's addresses.

Django imports all of those to reverse any one, so a command that prints a link would wait for the
whole API. Its endpoints are therefore a URLconf of their own, which only the web server loads.
"""

from django.http import HttpRequest, HttpResponse
from django.urls import re_path, resolve
from django.views.decorators.csrf import csrf_exempt

from pipeline.views.access import by_token, public

ENDPOINTS = "iconic_site.api.endpoints"


def _forward(request: HttpRequest) -> HttpResponse:
    match = resolve(request.path_info, ENDPOINTS)
    return match.func(request, **match.kwargs)


@public
def documentation(request: HttpRequest) -> HttpResponse:
    return _forward(request)


@by_token
@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    """Cookies count for nothing here, so other sites have nothing to forge."""
    return _forward(request)


urlpatterns = [
    re_path(r"^api/openapi\.json$", documentation, name="api-schema"),
    re_path(r"^api/docs/?$", documentation),
    re_path(r"^api/", endpoint),
]
