"""The second stage of an import: every entry's bytes are checked and stored, or it is skipped."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import connection

from pipeline.bulk import batched
from pipeline.errors import UserError
from pipeline.imports import images, scratch
from pipeline.imports.turns import web_client
from pipeline.models import Arrival, Import
from pipeline.sources.entries import ON_WEB, Place
from pipeline.sources.padding import without_padding
from pipeline.sources.services import SERVICES, download_limit
from pipeline.sources.web import Client, Unavailable
from pipeline.stages import Share
from pipeline.vision.decode import BadPhoto

FILES_A_CHUNK, BYTES_A_CHUNK = 500, 32_000_000
DOWNLOADS_A_CHUNK, DOWNLOADS_AT_ONCE = 200, 4
# This many links of one search that fail in a row mean that the network or the service is down.
OUTAGE = 12

State = Arrival.State
Outcome = tuple[str, int | None, str, int]  # an arrival's state, image, reason and id


def plan(job: Import) -> Iterator[list[int]]:
    listed = job.arrivals.filter(state=State.LISTED).order_by("pk")
    chunk: list[int] = []
    weight = 0
    for pk, size in listed.exclude(kind=ON_WEB).values_list("pk", "size").iterator():
        chunk.append(pk)
        weight += size
        if len(chunk) == FILES_A_CHUNK or weight >= BYTES_A_CHUNK:
            yield chunk
            chunk, weight = [], 0
    yield from [chunk] if chunk else []
    yield from batched(listed.filter(kind=ON_WEB).values_list("pk", flat=True), DOWNLOADS_A_CHUNK)


def work(share: Share) -> None:
    if share.job.cut_short:
        return
    waiting = Arrival.objects.filter(pk__in=share.items, state=State.LISTED).order_by("pk")
    rows = list(waiting.values_list("pk", "aspect", "kind", "location", "start", "size"))
    if rows and rows[0][2] == ON_WEB:
        _download(share, list(waiting))
    else:
        _read_files(share, [(pk, aspect, Place(*place)) for pk, aspect, *place in rows])


def set_aside(job: Import, pk: int) -> None:
    reason = "It crashed the worker that read it; save it again in a common format."
    Arrival.objects.filter(pk=pk, state=State.LISTED).update(state=State.SKIPPED, reason=reason)


def record(outcomes: Sequence[Outcome]) -> None:
    sql = f"UPDATE {Arrival._meta.db_table} SET state=%s, image_id=%s, reason=%s WHERE id=%s"
    with connection.cursor() as cursor:
        cursor.executemany(sql, outcomes)


def _read_files(share: Share, entries: list[tuple[int, float, Place]]) -> None:
    files, hashes, faults = {}, {}, {}
    with scratch.shelf(share.job.token) as shelf:
        for pk, aspect, place in entries:
            try:
                data = shelf.read(place)
                data = without_padding(data, aspect) if aspect > 0 else data
                hashes[pk] = images.digest(data)
                files[hashes[pk]] = data
            except BadPhoto as fault:
                faults[pk] = str(fault)
    new, bad = [], {}
    for sha256 in files.keys() - images.image_ids(files).keys():
        try:
            new.append(images.save_file(sha256, files[sha256]))
        except BadPhoto as fault:
            bad[sha256] = str(fault)
    faults |= {pk: bad[sha256] for pk, sha256 in hashes.items() if sha256 in bad}
    with share.finishing():
        images.register(new)
        ids = images.image_ids(files)
        record([(State.STORED, ids[hashes[pk]], "", pk) for pk in hashes if pk not in faults])
        record([(State.SKIPPED, None, reason, pk) for pk, reason in faults.items()])


def _download(share: Share, arrivals: list[Arrival]) -> None:
    downloader = Downloader(share, web_client())
    for arrival in arrivals:
        downloader.queue.put(arrival)
    with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as threads:
        for thread in [threads.submit(downloader.run) for _ in range(DOWNLOADS_AT_ONCE)]:
            thread.result()
    with share.finishing():
        record(downloader.unavailable)


class Downloader:
    """Threads that record each download as it ends, so that an interruption repeats none."""

    def __init__(self, share: Share, client: Client) -> None:
        self.share, self.client = share, client
        self.service = SERVICES.get(share.job.options.get("service"))
        self.queue: SimpleQueue[Arrival] = SimpleQueue()
        self.unavailable: list[Outcome] = []
        self.failures_in_a_row = 0
        self.stopped = threading.Event()

    def run(self) -> None:
        try:
            with suppress(Empty):
                while not self.stopped.is_set():
                    self._settle(self.queue.get_nowait())
        finally:
            self.stopped.set()
            connection.close()

    def _settle(self, arrival: Arrival) -> None:
        try:
            outcome: Outcome = State.STORED, self._image_id(arrival), "", arrival.pk
        except Unavailable as fault:
            self.unavailable.append((State.SKIPPED, None, str(fault), arrival.pk))
            self.failures_in_a_row += 1
            if self.service and self.failures_in_a_row >= OUTAGE:
                raise UserError(
                    f"{self.service.label} has stopped sending photos; check the network and retry."
                ) from fault
            return
        except BadPhoto as fault:
            outcome = State.SKIPPED, None, str(fault), arrival.pk
        self.failures_in_a_row = 0
        with self.share.holding():
            record([outcome])
            self.share.report(len(self.share.items) - self.queue.qsize(), len(self.share.items))

    def _image_id(self, arrival: Arrival) -> int:
        url = arrival.location
        earlier = Arrival.objects.filter(url_hash=arrival.url_hash).values_list("location", "image")
        for location, image_id in earlier:
            if location == url and image_id:
                return image_id
        limit = self.service.downloads if self.service else download_limit(url)
        return images.store_image(self.client.download(url, limit)).pk
