"""The photos on a rater's page. They are known by position only, which keeps them blind."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path

from evaluation.crowd import queries, unseen
from evaluation.kinds import find_kind
from evaluation.views.rater.rendering import rater_view
from pipeline.models import Image
from pipeline.storage.photos import LARGE, SIDES, SMALL
from pipeline.views.copies import NOT_YET, send_copy


@rater_view
def photo(request: HttpRequest, token: str, number: int, position: int, size: str) -> HttpResponse:
    found = queries.find_photo(token, number, position)
    if not found or (kind := find_kind(found.kind)).exact_images:
        raise Http404
    send = partial(send_photo, request, found.sha256, size)
    if size == LARGE and kind.enlarges:  # seen or not, by its small copy
        return send()
    return send_and_record(send, token, number, position, found.is_unserved)


def send_and_record(
    send: Callable[[], HttpResponse], token: str, number: int, position: int, was_unserved: bool
) -> HttpResponse:
    """Only a change in whether the photo can be sent costs a query."""

    def record(*, sent: bool) -> None:
        if sent == was_unserved and (page := queries.find_page(token, number)):
            unseen.record_sending(page, position, sent=sent)

    try:
        response = send()
    except Exception:
        record(sent=False)
        raise
    if response.status_code != NOT_YET:
        record(sent=True)
    return response


def send_photo(request: HttpRequest, sha256: str | None, size: str) -> HttpResponse:
    if not sha256:
        raise Http404
    response = send_copy(request, sha256, size, along_with=list(SIDES) if size in SIDES else ())
    response.headers.setdefault("Cache-Control", "private, max-age=86400")
    return response


def item_photo(request: HttpRequest, order: list[int], position: int, size: str) -> HttpResponse:
    if not 1 <= position <= len(order):
        raise Http404
    return photo_of(request, size, items=order[position - 1])


def photo_of(request: HttpRequest, size: str, **lookup: Any) -> HttpResponse:
    sha256 = Image.objects.filter(**lookup).values_list("sha256", flat=True).first()
    return send_photo(request, sha256, size)


urlpatterns = [
    path("r/<slug:token>/<int:number>/<int:position>.jpg", photo, {"size": SMALL}),
    path("r/<slug:token>/<int:number>/<int:position>-large.jpg", photo, {"size": LARGE}),
]
