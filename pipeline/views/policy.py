"""The Content-Security-Policy: pages use the site's own files, and nothing written inline."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# Raters leave for their platform by a link or a Refresh header, neither of which is a form's doing.
FOR_PAGES = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A chart is drawn with styles of its own. It can run nothing, and fetch nothing.
FOR_CHARTS = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        kind = response.get("Content-Type", "")
        if kind.startswith("image/svg"):
            response.setdefault("Content-Security-Policy", FOR_CHARTS)
        elif not kind.startswith("image/"):  # browsers lay a photo out with inline styles
            response.setdefault("Content-Security-Policy", FOR_PAGES)
        return response

    return middleware
