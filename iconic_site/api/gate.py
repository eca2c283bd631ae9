"""What every request passes, in this order: its token, its role, its form, its key."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from iconic_site.accounts.tokens import owner_of
from iconic_site.api.errors import ADMINS_ONLY, Refusal, error_response
from iconic_site.api.inputs import check_request
from iconic_site.api.repeats import once, takes_key
from pipeline.views.access import may_use

View = Callable[..., HttpResponse]


def with_token(view: View) -> View:
    """Wraps an address."""

    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            request.user = _bearer(request)
            response = _explained(request, view(request, **arguments))
        except Exception as error:
            response = error_response(request, error)
        add_never_cache_headers(response)
        return response

    return checked


def guarded(run: Any) -> View:
    """Wraps one method of an address."""
    operation = run.__self__

    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not may_use(request, operation.view_func):
            raise Refusal(403, ADMINS_ONLY)
        check_request(request, operation)
        if takes_key(request.method):
            return once(request, operation.view_func, lambda: run(request, **arguments))
        return run(request, **arguments)

    return checked


def _bearer(request: HttpRequest) -> Any:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        sentence = (
            "Send “Authorization: Bearer TOKEN”; make one under Account, or by `iconic token`."
        )
        raise Refusal(401, sentence)
    if (user := owner_of(token.strip())) is None:
        raise Refusal(401, "The token is unknown or was revoked; make another under Account.")
    return user


def _explained(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Ninja refuses a method in plain text."""
    if response.status_code != 405:
        return response
    allowed = ", ".join(sorted(response["Allow"].split(", ")))
    refusal = error_response(request, Refusal(405, f"This address takes only {allowed}."))
    refusal["Allow"] = allowed
    return refusal
