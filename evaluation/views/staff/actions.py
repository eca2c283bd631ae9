"""The shape of a staff view that changes a study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from evaluation.models import Study
from pipeline.errors import UserError


def action(change: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
    """Post to `change(request, study)`, then return to the form's page, with any error shown."""

    @require_POST
    @wraps(change)
    def view(request: HttpRequest, pk: int, **arguments: Any) -> HttpResponse:
        study = get_object_or_404(Study, pk=pk)
        try:
            if response := change(request, study, **arguments):
                return response
        except UserError as error:
            messages.error(request, str(error))
        back = request.headers.get("Referer", "")
        return redirect(
            back if url_has_allowed_host_and_scheme(back, request.get_host()) else study
        )

    return view


def author(request: HttpRequest) -> str:
    return request.user.get_username()
