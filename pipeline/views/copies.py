"""Sending a display copy. One that is missing is made once, and holds up no other request."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse

from pipeline.errors import UserError
from pipeline.storage.copies import display_copy, stored_copy
from pipeline.storage.photos import SMALL, SMALL_WEBP, SUFFIXES

NOT_YET = 503  # a rater's page then asks again by itself
CONTENT_TYPES = {"jpg": "image/jpeg", "webp": "image/webp", "png": "image/png"}

maker = ThreadPoolExecutor(1, "copies")  # so a web process holds one decoded photo at most
under_way: dict[tuple[str, str], Future[bytes]] = {}
under_way_lock = threading.Lock()
room_to_wait = threading.Semaphore(2000)  # each waiting request keeps a thread


def send_copy(
    request: HttpRequest, sha256: str, size: str, along_with: Sequence[str] = ()
) -> HttpResponse:
    """No header tells one photo from another. A small copy is WebP for a client that names it."""
    headers = {"Vary": "Accept"} if size == SMALL else {}
    if size == SMALL and "image/webp" in request.META.get("HTTP_ACCEPT", ""):
        size = SMALL_WEBP
    if copy := stored_copy(sha256, size) or wait_for(request, begin(sha256, size, along_with)):
        return HttpResponse(copy, CONTENT_TYPES[SUFFIXES[size]], headers=headers)
    return HttpResponse(status=NOT_YET, headers={"Retry-After": "2", "Cache-Control": "no-store"})


def begin(sha256: str, size: str, along_with: Sequence[str]) -> Future[bytes]:
    def make() -> bytes:
        try:
            return display_copy(sha256, size, along_with)
        finally:
            with under_way_lock:
                del under_way[sha256, size]

    with under_way_lock:
        if (sha256, size) not in under_way:
            under_way[sha256, size] = maker.submit(make)
        return under_way[sha256, size]


def wait_for(request: HttpRequest, making: Future[bytes]) -> bytes | None:
    """None if too many are waiting. The others first give up their place among the web threads."""
    if not room_to_wait.acquire(blocking=False):
        return None
    try:
        if step_aside := request.META.get("iconic.step_aside"):
            connection.close()
            step_aside()
        return making.result()
    except (FileNotFoundError, UserError):
        raise Http404 from None
    finally:
        room_to_wait.release()
