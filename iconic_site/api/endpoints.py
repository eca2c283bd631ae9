"""Every address under /api/. `urls.py` forwards requests to these."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, re_path
from django.views.decorators.http import require_safe

from iconic_site.api import jobs, me, photos, studies, uploads
from iconic_site.api.errors import Refusal, error_response
from iconic_site.api.gate import guarded, with_token
from iconic_site.api.reference import reference
from iconic_site.api.schema import Api

api = Api(title="Iconic", version="1", urls_namespace="api", openapi_url=None, docs_url=None)
api.add_decorator(guarded, mode="view")
api._exception_handlers = {Exception: error_response}  # type: ignore[dict-item]
for router in (me.router, uploads.router, jobs.router, photos.router, studies.router):
    api.add_router("", router)


@cache
def built_schema() -> dict[str, Any]:
    return dict(api.get_openapi_schema(path_prefix="/api/"))


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(built_schema())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "iconic_site/api.html", reference(built_schema()))


def unknown(request: HttpRequest) -> HttpResponse:
    raise Refusal(404, "The API has no such address; /api/docs lists those that it has.")


endpoints = [
    path(f"api/{each.pattern}", with_token(each.callback))  # type: ignore[arg-type]
    for each in api.urls[0]
    if str(each.pattern)
]
urlpatterns = [
    path("api/openapi.json", schema),
    re_path(r"^api/docs/?$", docs),
    *endpoints,
    re_path(r"^api/", with_token(unknown)),
]
