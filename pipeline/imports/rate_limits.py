"""Sites' rate limits, kept in the database so that all workers share them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from django.conf import settings
from django.db.models import QuerySet

from pipeline.errors import UserError
from pipeline.jobs.stages import Postponed
from pipeline.models import RequestSlot
from pipeline.sources.web.client import Client, RateLimit, Throttled, Transfer
from pipeline.sources.web.transport import Transport
from pipeline.storage.bulk import insert

LEASE_SECONDS = 30  # after which a killed worker's slot is free again
LONGEST_SLEEP = 2  # a postponed chunk takes this long to come round again
LONGEST_WAIT = 900
LONGEST_PAUSE = 24 * 3600
# The least that each pause in a row lasts, in seconds. One more is an outage.
GROWING_PAUSES = (0, 5, 15, 30)
POLL_SECONDS = 0.05
COLUMNS = ("site", "number", "free_at", "pauses")


class Outage(UserError):
    """A site that is not worth asking again for now."""

    def __init__(self, cause: str, when: str = "later") -> None:
        super().__init__(f"{cause}; try again {when}.")
        self.cause, self.when = cause, when


class KeepsThrottling(Outage):
    def __init__(self, site: str) -> None:
        super().__init__(f"{site} keeps saying that it has too many requests")


class Paused(Postponed):
    """`in_outage` if the pauses before this one did not help."""

    def __init__(self, site: str, until: float, in_outage: bool) -> None:
        super().__init__(site, datetime.fromtimestamp(math.ceil(until), UTC))
        self.in_outage = in_outage


class SharedRateLimiter:
    @contextmanager
    def slot(self, limit: RateLimit) -> Iterator[Transfer]:
        number, pauses = self._wait_for_slot(limit)
        transfer, began = Transfer(), time.time()
        try:
            yield transfer
        except Throttled as throttled:  # before the slot is free, so that no request slips in
            self._pause(limit, throttled.seconds, pauses)
            raise
        else:
            if pauses:
                self._pause_row(limit).update(pauses=0)
        finally:
            if number is not None:
                # Each slot has an equal part of the bandwidth.
                seconds = transfer.size * limit.concurrent / limit.bytes_per_second
                free_at = max(time.time() + limit.interval, began + seconds)
                RequestSlot.objects.filter(site=limit.name, number=number).update(free_at=free_at)

    def _pause(self, limit: RateLimit, seconds: float, before: int) -> None:
        """`before` counts the pauses when the request began, so those made together count once."""
        in_outage = before >= len(GROWING_PAUSES)
        least = 0 if in_outage else GROWING_PAUSES[before]
        until = time.time() + min(max(seconds, least), LONGEST_PAUSE)
        self._add_slots(limit, 0)
        self._pause_row(limit).filter(free_at__lt=until).update(free_at=until, pauses=before + 1)
        if in_outage:
            raise KeepsThrottling(limit.name)

    def _pause_row(self, limit: RateLimit) -> QuerySet[RequestSlot]:
        return RequestSlot.objects.filter(site=limit.name, number=RequestSlot.PAUSE)

    def _wait_for_slot(self, limit: RateLimit) -> tuple[int | None, int]:
        """Take a slot, unless the site allows any number. Give its number and the pauses so far."""
        slots = RequestSlot.objects.filter(site=limit.name)
        while True:
            rows = {number: rest for number, *rest in slots.values_list(*COLUMNS[1:])}
            now = time.time()
            paused_until, pauses = rows.pop(RequestSlot.PAUSE, (0, 0))
            if paused_until < now - LONGEST_WAIT:  # those say nothing of the site as it is now
                pauses = 0
            # After a pause, one request finds out whether it has helped.
            concurrent = 1 if pauses else limit.concurrent
            free_at = {number: at for number, (at, _) in rows.items() if number <= concurrent}
            if paused_until > now:
                self._sit_out(limit, paused_until, pauses)
            elif not concurrent:
                return None, pauses
            elif len(free_at) < concurrent:
                self._add_slots(limit, concurrent)
            else:
                first = min(free_at, key=lambda number: free_at[number])
                untaken = slots.filter(number=first, free_at=free_at[first])
                if free_at[first] > now:
                    time.sleep(min(free_at[first] - now, POLL_SECONDS))
                elif untaken.update(free_at=now + LEASE_SECONDS):
                    return first, pauses

    def _sit_out(self, limit: RateLimit, until: float, pauses: int) -> None:
        seconds, in_outage = until - time.time(), pauses > len(GROWING_PAUSES)
        if seconds > LONGEST_WAIT:
            minutes = math.ceil(seconds / 60)
            raise Outage(f"{limit.name} asks for a pause of {minutes:,} minutes", "then")
        if seconds > LONGEST_SLEEP or in_outage:
            raise Paused(limit.name, until, in_outage)
        time.sleep(max(seconds, 0))

    def _add_slots(self, limit: RateLimit, count: int) -> None:
        numbers = [RequestSlot.PAUSE, *range(1, count + 1)]
        insert(RequestSlot, COLUMNS, [(limit.name, number, 0, 0) for number in numbers])


def web_client(contact: str = "") -> Client:
    contact = contact or settings.WEB_CONTACT or settings.PUBLIC_URL or "self-hosted"
    transport = Transport(contact, settings.ALLOWED_NETWORKS, settings.WEB_TIMEOUT)
    return Client(transport, SharedRateLimiter(), settings.WEB_MIRRORS)
