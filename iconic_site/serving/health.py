"""Whether the site can do its work, for monitors."""

import logging
import time
from collections.abc import Callable
from threading import Lock

from django.core.cache import cache
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import re_path
from django.views.decorators.cache import never_cache

from iconic_site.serving.missing_photos import no_photo_is_missing
from pipeline.jobs import queue
from pipeline.models import Job
from pipeline.storage import disk
from pipeline.storage.photos import storage_answers
from pipeline.views.access import public

log = logging.getLogger(__name__)

Check = Callable[[], object]

PATIENCE = 3  # seconds to wait for the check that another request is making
LONGEST_REST = 30


def database_answers() -> bool:
    """True, or the DatabaseError of one that cannot be read."""
    Job.objects.exists()
    return True


def passes(name: str, check: Check) -> bool:
    try:
        return bool(check())
    except (DatabaseError, OSError) as error:
        log.warning("The health check of the %s failed: %s", name, error)
        return False


def paced(name: str, check: Check) -> Check:
    """Anybody may ask, so a costly check's answer stands for twenty times as long as it took."""
    turn = Lock()

    def recent_answer() -> bool:
        if not turn.acquire(timeout=PATIENCE):
            return False
        try:
            if (answer := cache.get(f"health-{name}")) is None:
                began = time.monotonic()
                answer = passes(name, check)
                rest = min(20 * (time.monotonic() - began), LONGEST_REST)
                cache.set(f"health-{name}", answer, rest)
            return bool(answer)
        finally:
            turn.release()

    return recent_answer


CHECKS: dict[str, Check] = {
    "database": database_answers,
    "queue": queue.queue_answers,
    "storage": paced("storage", storage_answers),
    "photos": paced("photos", no_photo_is_missing),
    "disk": disk.has_room_for_jobs,
}


@public
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    found = {name: "ok" if passes(name, check) else "failing" for name, check in CHECKS.items()}
    well = "failing" not in found.values()
    return JsonResponse(
        {"status": "ok" if well else "failing", **found}, status=200 if well else 503
    )


urlpatterns = [re_path(r"^health/?$", health, name="health")]
