"""Whether the site can do its work, for monitors; and what visitors see when its disk is full."""

import logging
from collections.abc import Callable

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import re_path
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache

from pipeline.jobs import queue
from pipeline.models import Job
from pipeline.storage import disk
from pipeline.storage.photos import storage_answers
from pipeline.views.access import public

log = logging.getLogger(__name__)


def database_answers() -> bool:
    """True, or the DatabaseError of one that cannot be read."""
    Job.objects.exists()
    return True


CHECKS: dict[str, Callable[[], object]] = {
    "database": database_answers,
    "queue": queue.queue_answers,
    "storage": storage_answers,
    "disk": disk.has_room_for_jobs,
}


def passes(name: str) -> bool:
    try:
        return bool(CHECKS[name]())
    except (DatabaseError, OSError) as error:
        log.warning("The health check of the %s failed: %s", name, error)
        return False


@public
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    found = {name: "ok" if passes(name) else "failing" for name in CHECKS}
    well = "failing" not in found.values()
    return JsonResponse(
        {"status": "ok" if well else "failing", **found}, status=200 if well else 503
    )


class FullDiskMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not disk.is_full(error):
            return None
        disk.spend_reserve()
        return HttpResponse(render_to_string("507.html"), status=507)


urlpatterns = [re_path(r"^health/?$", health, name="health")]
