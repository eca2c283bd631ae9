"""How a site is treating a chunk's links, and whether its faults are theirs or its own."""

import threading
from dataclasses import dataclass, field
from functools import cache

from pipeline.imports.contact import known_contact
from pipeline.imports.rate_limits import Outage, Paused, web_client
from pipeline.models import Arrival, Import
from pipeline.sources.services import SERVICES, service_at
from pipeline.sources.services.base import Service
from pipeline.sources.web.client import Client, Forbidden, RateLimit, Refusal
from pipeline.sources.web.transport import host_of
from pipeline.vision.decode import BadPhoto

# So many links in a row put the site itself in doubt.
MOST_REFUSED = 5
MOST_UNANSWERED = 12


@dataclass(eq=False)
class Site:
    limit: RateLimit
    client: Client
    lacks_contact: bool  # it asks for one, and none is known
    stop: Paused | Outage | None = None
    waiting: list[Arrival] = field(default_factory=list)  # not asked for yet, or throttled
    run: dict[Arrival, BadPhoto] = field(default_factory=dict)  # failures since its last answer
    failed: dict[Arrival, BadPhoto] = field(default_factory=dict)  # while it answered for others
    doubted: list[Arrival] = field(default_factory=list)  # of those, the ones to ask once more
    failed_before: bool = False  # an earlier attempt at a link met the same fault
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def refusals(self) -> list[Refusal]:
        return [fault for fault in self.run.copy().values() if isinstance(fault, Refusal)]

    @property
    def is_silent(self) -> bool:
        return len(self.run) >= MOST_UNANSWERED

    @property
    def is_refusing(self) -> bool:
        return len(self.refusals) >= MOST_REFUSED

    @property
    def may_be_asked(self) -> bool:
        return not (self.stop or self.is_silent or self.is_refusing)

    def note_stop(self, stop: Paused | Outage) -> None:
        with self._lock:
            if not isinstance(self.stop, Outage):  # which other threads meet only as a pause
                self.stop = stop

    def note_failure(self, arrival: Arrival, fault: BadPhoto, is_old: bool) -> None:
        with self._lock:
            self.failed_before |= is_old
            if arrival not in self.failed:  # or this was its second chance
                self.run[arrival] = fault

    def note_answer(self, arrival: Arrival | None = None) -> None:
        """The site is up, so the failures before were the links' own, or a short spell of it."""
        with self._lock:
            if arrival:
                self.failed.pop(arrival, None)
            if len(self.run) > 1 or self.doubted:
                self.doubted += [each for each in self.run if isinstance(self.run[each], Forbidden)]
            self.failed |= self.run
            self.run = {}

    def take_links(self) -> list[Arrival]:
        """What to ask it for next: the doubted links come after all others."""
        if self.stop:
            return []
        if self.waiting:
            links, self.waiting = self.waiting, []
        else:
            links, self.doubted = self.doubted, []
        return links


def sites_of(job: Import, arrivals: list[Arrival]) -> dict[Arrival, Site]:
    client = cache(web_client)

    @cache
    def site(limit: RateLimit, wants_contact: bool) -> Site:
        # A contact that was given for a service goes to nobody else.
        contact = (job.contact or known_contact()) if wants_contact else ""
        return Site(limit, client(contact), lacks_contact=wants_contact and not contact)

    def wants_contact(url: str) -> bool:
        service = _service_of(job, url)
        return service is not None and service.needs_contact

    return {a: site(limit_of(job, a.location), wants_contact(a.location)) for a in arrivals}


def limit_of(job: Import, url: str) -> RateLimit:
    service = _service_of(job, url)
    return service.downloads if service else RateLimit(host_of(url)[:200])


def _service_of(job: Import, url: str) -> Service | None:
    return SERVICES.get(job.service) or service_at(host_of(url))
