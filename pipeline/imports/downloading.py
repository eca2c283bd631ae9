"""Downloading a chunk's photos. Each is recorded as it ends, so an interruption repeats none.

Links are fetched in rounds. A site that pauses or fails is left out of the rest of a round, and
`outages` decides before the next what its faults mean.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import connection

from pipeline.imports import outages
from pipeline.imports.images import store_image
from pipeline.imports.outcomes import record_link, same_link
from pipeline.imports.rate_limits import Outage, Paused
from pipeline.imports.removed import REMOVED, RENAMED, skip_if_shared
from pipeline.imports.sites import sites_of
from pipeline.jobs.stages import Claim
from pipeline.jobs.whereabouts import At
from pipeline.models import Arrival, Import
from pipeline.sources.web.client import Forbidden, Throttled
from pipeline.sources.web.placeholders import is_placeholder, is_renamed
from pipeline.sources.web.transport import Reply, Unavailable
from pipeline.vision.decode import BadPhoto

AT_ONCE = 4
REPORT_SECONDS = 1
THROTTLED = "Its site asked for a pause."

State = Arrival.State


def download(claim: Claim[Import], arrivals: list[Arrival], at: At) -> None:
    # A link that is always throttled must not keep the others from being tried.
    arrivals = sorted(arrivals, key=lambda arrival: arrival.reason == THROTTLED)
    downloader = Downloader(claim, arrivals, at)
    sites = list(dict.fromkeys(downloader.sites.values()))
    while arrivals:
        downloader.fetch(arrivals)
        if any(site.run for site in sites):
            downloader.in_threads(lambda: outages.review(claim, sites), 1)
        arrivals = [arrival for site in sites for arrival in site.take_links()]
    downloader.report()
    outages.conclude(claim, sites)


class Downloader:
    def __init__(self, claim: Claim[Import], arrivals: list[Arrival], at: At) -> None:
        self.claim, self.at, self.sites = claim, at, sites_of(claim.job, arrivals)
        self.unsettled = set(arrivals)
        self.queue: SimpleQueue[Arrival] = SimpleQueue()
        self.stopped = threading.Event()
        self.decoding = threading.Lock()

    def fetch(self, arrivals: list[Arrival]) -> None:
        for arrival in arrivals:
            self.queue.put(arrival)
        self.in_threads(self._work_through_queue, AT_ONCE)

    def in_threads(self, task: Callable[[], None], count: int) -> None:
        """This thread stays free to report."""

        def run() -> None:
            try:
                task()
            except BaseException:
                self.stopped.set()
                raise
            finally:
                connection.close()

        with ThreadPoolExecutor(count) as threads:
            running = [threads.submit(run) for _ in range(count)]
            while wait(running, timeout=REPORT_SECONDS).not_done:
                self.report()
            for thread in running:
                thread.result()

    def report(self) -> None:
        """Reports keep a chunk from being taken for hung, so only a stuck decoder stops them."""
        with self.decoding:
            total = len(self.claim.items)
            self.claim.report(total - len(self.unsettled), total)

    def _work_through_queue(self) -> None:
        with suppress(Empty):
            while not self.stopped.is_set():
                self._settle(self.queue.get_nowait())

    def _settle(self, arrival: Arrival) -> None:
        site = self.sites[arrival]
        earlier = list(same_link(arrival).values_list("image", "reason").distinct())
        for image, reason in earlier:
            if image and reason != REMOVED:  # a removed photo may be back
                site.failed.pop(arrival, None)
                self._record(arrival, State.STORED, image, RENAMED if reason == RENAMED else "")
                return
        if not site.may_be_asked:
            site.waiting.append(arrival)
            return
        try:
            reply = site.client.get(arrival.location, site.limit)
        except (Paused, Outage) as stop:
            site.note_stop(stop)
            site.waiting.append(arrival)
        except Throttled:
            self._record(arrival, State.LISTED, reason=THROTTLED)
            site.waiting.append(arrival)
        except (Unavailable, Forbidden) as fault:
            site.note_failure(arrival, fault, is_old=(None, str(fault)) in earlier)
        except BadPhoto as fault:
            site.note_answer(arrival)
            self._record(arrival, State.SKIPPED, reason=str(fault))
        else:
            site.note_answer(arrival)
            self._store(arrival, reply)

    def _store(self, arrival: Arrival, reply: Reply) -> None:
        link = arrival.location
        try:
            with self.decoding:
                image = store_image(reply.body, self.at(arrival.pk)).pk
                is_removed = reply.url != link and is_placeholder(link, reply.url, reply.body)
        except BadPhoto as fault:
            self._record(arrival, State.SKIPPED, reason=str(fault))
            return
        if is_removed:
            self._record(arrival, State.SKIPPED, image, REMOVED)
        else:
            reason = RENAMED if is_renamed(link, reply.url) else ""
            self._record(arrival, State.STORED, image, reason)

    def _record(
        self, arrival: Arrival, state: str, image: int | None = None, reason: str = ""
    ) -> None:
        with self.claim.holding():
            record_link(arrival, state, image, reason)
            if image and reason in (RENAMED, REMOVED):
                skip_if_shared(self.claim.job, image)
        if state != State.LISTED:
            self.unsettled.discard(arrival)
