"""The second stage of an import: every entry's bytes are checked and stored, or it is skipped."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.categories.kept_out import Gate
from pipeline.imports import composing, images
from pipeline.imports.downloading import download
from pipeline.imports.outcomes import Outcome, record
from pipeline.imports.staging import staging_area
from pipeline.jobs.stages import Claim
from pipeline.jobs.whereabouts import At, noting
from pipeline.models import Arrival, Import
from pipeline.sources.entries import ON_WEB, Place
from pipeline.sources.files.padding import without_padding
from pipeline.storage.bulk import batched
from pipeline.storage.photos import is_on_disk, save_original
from pipeline.vision.decode import BadPhoto, within_memory

FILES_A_CHUNK, BYTES_A_CHUNK = 500, 32_000_000
DOWNLOADS_A_CHUNK = 200

State = Arrival.State


class WaitingFile(NamedTuple):
    arrival_id: int
    place: Place
    aspect: float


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
    if chunk:
        yield chunk
    # A link that several rows share is fetched for the first of them.
    first: dict[str, int] = {}
    for pk, url in listed.filter(kind=ON_WEB).values_list("pk", "location").iterator():
        first.setdefault(url, pk)
    yield from batched(first.values(), DOWNLOADS_A_CHUNK)


def work(claim: Claim[Import]) -> None:
    if claim.job.cut_short:
        return
    waiting = Arrival.objects.filter(pk__in=claim.items, state=State.LISTED).order_by("pk")
    columns = waiting.values_list("pk", "kind", "location", "start", "size", "aspect")
    files = [
        WaitingFile(pk, Place(kind, location, start, size), aspect)
        for pk, kind, location, start, size, aspect in columns
    ]
    with noting(claim.chunk.claim) as at:
        if files and files[0].place.kind == ON_WEB:  # a chunk is all links, or has none
            download(claim, list(waiting), at)
        else:
            _read_files(claim, files, at)


def set_aside(job: Import, pk: int) -> None:
    reason = "It hung or crashed its worker; save a smaller copy as JPEG."
    Arrival.objects.filter(pk=pk, state=State.LISTED).update(state=State.SKIPPED, reason=reason)


def _read_files(claim: Claim[Import], waiting: list[WaitingFile], at: At) -> None:
    files, hashes, faults = {}, {}, {}
    with staging_area(claim.job.token) as staging:
        for pk, place, aspect in waiting:
            try:
                with at(pk if is_on_disk() else None), within_memory():
                    data = staging.read(place)
                    data = without_padding(data, aspect) if aspect > 0 else data
                hashes[pk] = images.digest(data)
                files[hashes[pk]] = data
            except BadPhoto as fault:
                faults[pk] = str(fault)
    new, bad, gate = [], {}, Gate()
    arrivals = {sha256: pk for pk, sha256 in hashes.items()}
    compositions = composing.Compositions() if composing.is_worthwhile(claim.job) else None
    for sha256 in images.unexamined(files):
        try:
            with at(arrivals[sha256]):
                if compositions:
                    image, picture = images.admit_with_picture(sha256, files[sha256], gate)
                    compositions.add(sha256, picture)
                else:
                    image = images.admit(sha256, files[sha256], gate)
            new.append(image)
        except BadPhoto as fault:
            bad[sha256] = str(fault)
    # A pass of its own: alternating with decoding slows both.
    for image in new:
        save_original(image.sha256, files[image.sha256])
    faults |= {pk: bad[sha256] for pk, sha256 in hashes.items() if sha256 in bad}
    with claim.finishing():
        images.register(new)
        ids = images.image_ids(files)
        if compositions:
            compositions.store(ids)
        record([Outcome(pk, State.STORED, ids[hashes[pk]]) for pk in hashes if pk not in faults])
        record([Outcome(pk, State.SKIPPED, reason=reason) for pk, reason in faults.items()])
