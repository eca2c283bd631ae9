"""Every refusal, in one shape: a sentence for people and a code for programs."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from ninja import Schema
from ninja.errors import HttpError, ValidationError

from evaluation.kinds.base import NeedsConfirming
from evaluation.kinds.registry import KindMissing
from pipeline.categories.naming import NameTaken
from pipeline.errors import UserError
from pipeline.imports.sent import UploadUsed
from pipeline.names import storable
from pipeline.search.embeddings import NotLookedAt
from pipeline.search.words import NoWeights
from pipeline.storage import disk

log = logging.getLogger(__name__)

M = TypeVar("M", bound=Model)

# Nothing is wrong with the request, but the site's state is against it.
CONFLICTS = (KindMissing, NameTaken, NeedsConfirming, NotLookedAt, NoWeights, UploadUsed)
ADMINS_ONLY = "Only an admin may do this, and the token is a researcher's."
CODES = {413: "too_large", 422: "invalid", 507: "disk_full"}  # or else the status's own name


class Error(Schema):
    detail: str
    code: str


class Refusal(UserError):
    """A UserError with a status other than 422."""

    def __init__(self, status: int, sentence: str, code: str = "") -> None:
        super().__init__(sentence)
        self.status, self.code = status, code


@contextmanager
def refused_as(status: int) -> Iterator[None]:
    """Give this status to the UserErrors of an operation, such as 409 to a change of state."""
    try:
        yield
    except Refusal:
        raise
    except UserError as error:
        raise Refusal(status, str(error), _code_of(error)) from error


def found(among: type[M] | QuerySet[M], pk: int) -> M:
    rows = among if isinstance(among, QuerySet) else among._default_manager.all()
    if (row := rows.filter(pk=pk).first()) is None:
        raise Refusal(404, f"There is no {rows.model._meta.verbose_name} {pk}; check the id.")
    return row


def error_response(request: HttpRequest, error: Exception) -> JsonResponse:
    refusal = _as_refusal(error)
    if refusal.status == 500:
        log.error("%s %s failed", request.method, request.path, exc_info=error)
    code = refusal.code or CODES.get(refusal.status) or HTTPStatus(refusal.status).name.lower()
    response = JsonResponse({"detail": storable(str(refusal)), "code": code}, status=refusal.status)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def _as_refusal(error: Exception) -> Refusal:
    if disk.is_full(error):
        disk.spend_reserve()
        return Refusal(507, disk.FULL)
    match error:
        case Refusal():
            return error
        case UserError():
            return Refusal(
                409 if isinstance(error, CONFLICTS) else 422, str(error), _code_of(error)
            )
        case ValidationError():
            return Refusal(422, _invalid(error.errors[0]))
        case HttpError():
            return Refusal(error.status_code, error.message)
        case Http404():
            return Refusal(404, "There is no such thing here; check the address.")
        case PermissionDenied():
            return Refusal(403, str(error) or ADMINS_ONLY)
        case RequestDataTooBig():
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            return Refusal(413, f"The body is over {most:,} bytes; send files as an upload.")
        case SuspiciousOperation() | UnreadablePostError():
            return Refusal(400, "The request could not be read; send it again.")
    return Refusal(500, "The site failed; the details are in its log.")


def _code_of(error: UserError) -> str:
    """NameTaken gives `name_taken`."""
    name = "" if type(error) is UserError else type(error).__name__
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()


def _invalid(fault: dict[str, Any]) -> str:
    where, *path = fault["loc"]
    # A body's path begins with the name of the endpoint's own argument.
    field = ".".join(map(str, path[1:] if where == "body" else path[-1:]))
    if not field:
        return "The body must be a JSON object; /api/docs gives its fields."
    if fault["type"] == "extra_forbidden":
        return f"There is no field “{field}”; /api/docs gives those that there are."
    if fault["type"] == "missing":
        return f"“{field}” is missing; give it."
    return f"“{field}” is not valid: {fault['msg'][0].lower()}{fault['msg'][1:]}."
