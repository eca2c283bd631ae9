"""Downloading a chunk's photos. Each is recorded as it ends, so an interruption repeats none."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import connection

from pipeline.errors import UserError
from pipeline.imports.images import store_image
from pipeline.imports.outcomes import Outcome, record
from pipeline.imports.rate_limits import web_client
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Import
from pipeline.sources.services import SERVICES, download_limit
from pipeline.sources.web.transport import Unavailable, Unreachable
from pipeline.vision.decode import BadPhoto

AT_ONCE = 4
REPORT_SECONDS = 1
# A site that leaves this many links in a row unanswered is down, or the network is.
OUTAGE = 12

State = Arrival.State


def download(claim: Claim[Import], arrivals: list[Arrival]) -> None:
    downloader = Downloader(claim, arrivals)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        running = [threads.submit(downloader.run) for _ in range(AT_ONCE)]
        while wait(running, timeout=REPORT_SECONDS).not_done:
            downloader.report()
        for thread in running:
            thread.result()
    with claim.finishing():
        record(downloader.unavailable)


class Downloader:
    def __init__(self, claim: Claim[Import], arrivals: list[Arrival]) -> None:
        self.claim, self.client = claim, web_client()
        self.service = SERVICES.get(claim.job.service)
        self.queue: SimpleQueue[Arrival] = SimpleQueue()
        for arrival in arrivals:
            self.queue.put(arrival)
        # Recorded only with the whole chunk, so that a retry tries them again.
        self.unavailable: list[Outcome] = []
        self.unanswered: Counter[str] = Counter()
        self.stopped = threading.Event()
        self.decoding = threading.Lock()

    def report(self) -> None:
        """Reports keep a chunk from being taken for hung, so only a stuck decoder stops them."""
        with self.decoding:
            total = len(self.claim.items)
            self.claim.report(max(0, total - self.queue.qsize() - AT_ONCE), total)

    def run(self) -> None:
        try:
            with suppress(Empty):
                while not self.stopped.is_set():
                    self._settle(self.queue.get_nowait())
        finally:
            self.stopped.set()
            connection.close()

    def _settle(self, arrival: Arrival) -> None:
        same_link = Arrival.objects.filter(url_hash=arrival.url_hash, location=arrival.location)
        rows = list(same_link.values_list("pk", "job", "image"))
        own = [pk for pk, job, _ in rows if job == arrival.job_id]
        try:
            earlier = next((image for _, _, image in rows if image), None)
            image = earlier or self._store(self._fetch(arrival.location))
            outcomes = [Outcome(pk, State.STORED, image) for pk in own]
        except BadPhoto as fault:
            outcomes = [Outcome(pk, State.SKIPPED, reason=str(fault)) for pk in own]
            if isinstance(fault, Unavailable):
                self.unavailable.extend(outcomes)
                return
        with self.claim.holding():
            record(outcomes)

    def _store(self, data: bytes) -> int:
        with self.decoding:
            return store_image(data).pk

    def _fetch(self, url: str) -> bytes:
        limit = self.service.downloads if self.service else download_limit(url)
        if self.unanswered[limit.name] >= OUTAGE:
            if self.service:
                raise UserError(
                    f"{self.service.label} stopped answering; check the network, then retry."
                )
            raise Unreachable("Its site stopped answering; add the table again later.")
        try:
            data = self.client.download(url, limit)
        except Unreachable:
            self.unanswered[limit.name] += 1
            raise
        self.unanswered[limit.name] = 0
        return data
