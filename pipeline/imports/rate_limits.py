"""Sites' rate limits, kept in the database so that all workers share them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from pipeline.errors import UserError
from pipeline.models import RequestSlot
from pipeline.sources.web.client import Client, RateLimit, Transfer
from pipeline.sources.web.transport import Transport
from pipeline.storage.bulk import insert

LEASE_SECONDS = 30  # after which a killed worker's slot is free again
LONGEST_WAIT = 900
POLL_SECONDS = 0.05


class SharedRateLimiter:
    @contextmanager
    def slot(self, limit: RateLimit) -> Iterator[Transfer]:
        number = self._wait_for_slot(limit)
        transfer, began = Transfer(), time.time()
        try:
            yield transfer
        finally:
            if number is not None:
                # Each slot has an equal part of the bandwidth.
                seconds = transfer.size * limit.concurrent / limit.bytes_per_second
                free_at = max(time.time() + limit.interval, began + seconds)
                RequestSlot.objects.filter(site=limit.name, number=number).update(free_at=free_at)

    def pause(self, limit: RateLimit, seconds: float) -> None:
        until = time.time() + seconds
        self._add_slots(limit)
        pause = RequestSlot.objects.filter(site=limit.name, number=RequestSlot.PAUSE)
        pause.filter(free_at__lt=until).update(free_at=until)

    def _wait_for_slot(self, limit: RateLimit) -> int | None:
        """Take a slot and give its number, or None if the site allows any number of requests."""
        slots = RequestSlot.objects.filter(site=limit.name, number__lte=limit.concurrent)
        while True:
            free_at = dict(slots.values_list("number", "free_at"))
            now = time.time()
            paused = free_at.pop(RequestSlot.PAUSE, 0) - now
            if paused > LONGEST_WAIT:
                minutes = math.ceil(paused / 60)
                raise UserError(f"{limit.name} asks for a pause of {minutes} minutes; retry then.")
            if paused > 0:
                time.sleep(paused)
            elif not limit.concurrent:
                return None
            elif len(free_at) < limit.concurrent:
                self._add_slots(limit)
            else:
                first = min(free_at, key=lambda number: free_at[number])
                untaken = slots.filter(number=first, free_at=free_at[first])
                if free_at[first] > now:
                    time.sleep(min(free_at[first] - now, POLL_SECONDS))
                elif untaken.update(free_at=now + LEASE_SECONDS):
                    return first

    def _add_slots(self, limit: RateLimit) -> None:
        numbers = [RequestSlot.PAUSE, *range(1, limit.concurrent + 1)]
        rows = [(limit.name, number, 0) for number in numbers]
        insert(RequestSlot, ("site", "number", "free_at"), rows)


def web_client() -> Client:
    transport = Transport(settings.WEB_CONTACT, settings.ALLOWED_NETWORKS, settings.WEB_TIMEOUT)
    return Client(transport, SharedRateLimiter(), settings.WEB_MIRRORS)
