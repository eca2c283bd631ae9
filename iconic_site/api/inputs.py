"""What any request may hold. Nothing in one is ignored, or mended by a guess."""

import json
import math
import re
from collections.abc import Collection
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Path
from ninja.operation import Operation
from ninja.params.models import BodyModel, QueryModel
from pydantic import BaseModel, ConfigDict, Field

from iconic_site.api.errors import Refusal
from pipeline.errors import UserError

LARGEST = 2**63 - 1  # of the database's integers
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Id = Annotated[int, Field(ge=1, le=LARGEST)]
PathId = Path[Id]


class Input(BaseModel):
    """A JSON body."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


def check_request(request: HttpRequest, operation: Operation) -> None:
    _check(request.path)
    queries = [model for model in operation.models if issubclass(model, QueryModel)]
    known = [name for model in queries for name in model.__ninja_flatten_map__]
    lists = [name for model in queries for name in model.__ninja_collection_fields__]
    _check_query(request, known, lists)
    if any(issubclass(model, BodyModel) for model in operation.models):
        _check_json(request.body or b"{}")
    elif request.method != "PUT" and request.body.strip() not in (b"", b"{}"):
        raise UserError("This takes no body; /api/docs gives its parameters.")


def _check_query(request: HttpRequest, known: Collection[str], lists: Collection[str]) -> None:
    for name, values in request.GET.lists():
        _check([name, *values])
        if name not in known:
            others = f"it takes {', '.join(known)}" if known else "it takes none"
            raise UserError(f"There is no parameter “{name}”; {others}.")
        if len(values) > 1 and name not in lists:
            raise UserError(f"“{name}” is given {len(values)} times; give it once.")


def _check_json(body: bytes) -> None:
    try:
        _check(json.loads(body, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError):
        raise Refusal(400, "The body is not JSON; send a JSON object, in UTF-8.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise UserError("The body gives a field twice; give each once.")
    return fields


def _check(value: Any) -> None:
    match value:
        case str() if UNSTORABLE.search(value):
            raise UserError("Some text holds a NUL or half of a surrogate pair; remove it.")
        case int() | float() if abs(value) > LARGEST or math.isnan(value):
            raise UserError(f"A number is NaN or beyond {LARGEST:,}; give a smaller one.")
        case dict():
            _check([*value, *value.values()])
        case list():
            for each in value:
                _check(each)
