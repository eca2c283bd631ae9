"""What the shared link lets through: raters' pages and our static files, whoever asks."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import is_valid_path, re_path

from evaluation.views.rater.rendering import rater_view, unknown_link
from pipeline.views.visitors import is_shared


class SharedLinkMiddleware:
    """The first of all, so that nothing else sees a request before it has been confined."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if is_shared(request):
            confine(request)
        return self.get_response(request)


def confine(request: HttpRequest) -> None:
    # The tunnel's name changes and no rater's page uses it. Its public end is always HTTPS.
    request.META.update({"HTTP_HOST": "localhost", "wsgi.url_scheme": "https"})
    request.META.pop("HTTP_AUTHORIZATION", None)
    request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)
    if not is_for_raters(request.path_info):
        request.path_info = "/"
        request.urlconf = __name__


def is_for_raters(path: str) -> bool:
    if match := is_valid_path(path) or is_valid_path(f"{path}/"):
        return getattr(match.func, "shareable", False)
    return path.startswith(f"{settings.STATIC_URL}iconic/")


# The whole site, as every other address finds it.
urlpatterns = [re_path("", rater_view(unknown_link))]
