"""Sites' rate limits, kept in the database so that all workers share them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from pipeline.errors import UserError
from pipeline.models import Lane
from pipeline.sources.web.client import Client, Limit
from pipeline.sources.web.transport import Transport
from pipeline.storage.bulk import insert

LEASE_SECONDS = 30  # after which a killed worker's lane is free again
LONGEST_WAIT = 900
POLL_SECONDS = 0.05


class SharedTurns:
    @contextmanager
    def take(self, limit: Limit) -> Iterator[list[int]]:
        lane = self._wait_for_lane(limit)
        received: list[int] = []
        began = time.time()
        try:
            yield received
        finally:
            if lane:
                transfer = sum(received) * limit.lanes / limit.bytes_per_second
                free_at = max(time.time() + limit.interval, began + transfer)
                Lane.objects.filter(site=limit.name, number=lane).update(free_at=free_at)

    def hold(self, limit: Limit, seconds: float) -> None:
        until = time.time() + seconds
        self._add_lanes(limit)
        Lane.objects.filter(site=limit.name, number=0, free_at__lt=until).update(free_at=until)

    def _wait_for_lane(self, limit: Limit) -> int | None:
        lanes = Lane.objects.filter(site=limit.name, number__lte=limit.lanes)
        while True:
            free_at, now = dict(lanes.values_list("number", "free_at")), time.time()
            if (held := free_at.pop(0, 0) - now) > LONGEST_WAIT:
                raise UserError(
                    f"{limit.name} asks for a pause of {math.ceil(held / 60)} minutes; retry then."
                )
            if held > 0:
                time.sleep(held)
            elif not limit.lanes:
                return None
            elif len(free_at) < limit.lanes:
                self._add_lanes(limit)
            elif free_at[first := min(free_at, key=free_at.__getitem__)] > now:
                time.sleep(min(free_at[first] - now, POLL_SECONDS))
            elif lanes.filter(number=first, free_at=free_at[first]).update(
                free_at=now + LEASE_SECONDS
            ):
                return first

    def _add_lanes(self, limit: Limit) -> None:
        rows = [(limit.name, number, 0) for number in range(limit.lanes + 1)]
        insert(Lane, ("site", "number", "free_at"), rows)


def web_client() -> Client:
    transport = Transport(settings.WEB_CONTACT, settings.ALLOWED_NETWORKS, settings.WEB_TIMEOUT)
    return Client(transport, SharedTurns(), settings.WEB_MIRRORS)
