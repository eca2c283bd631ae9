"""The first stage of an import: a row for every entry of its source."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from django.conf import settings

from pipeline.errors import UserError
from pipeline.imports.categories import CATEGORY_DELETED, deleted_names, existing_categories, tie
from pipeline.imports.moved import go_on_from_other_paths
from pipeline.imports.rate_limits import web_client
from pipeline.imports.rows import NewArrival
from pipeline.imports.sent import Sent, finder
from pipeline.imports.staging import UNPACKED, staging_area, uploaded_files
from pipeline.jobs import scratch
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Import
from pipeline.names import Spellings, category_name, storable
from pipeline.sources import flowers
from pipeline.sources.entries import ON_WEB, Entry, Place
from pipeline.sources.files.listing import Listing
from pipeline.sources.files.places import StagingArea, disk_path
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import gather
from pipeline.storage.bulk import batched, insert
from pipeline.storage.photos import read_file

ROWS_A_WRITE = 2000


def list_source(job: Import, staging: StagingArea) -> list[Entry]:
    """The entries of its path or upload. Sets the job's notes, without saving them."""
    reading = Reading(job.encoding)
    listing = Listing(job.category, staging, reading)
    if sent := Sent.of(job):
        entries = _list_sent(sent, listing)
    elif job.origin == Import.Origin.UPLOAD:
        files = uploaded_files(job.token, job.batches)
        entries = listing.of_upload(gather(files, "the upload", staging, reading))
    else:
        roots = None if job.roots is None else [Path(root) for root in job.roots]
        entries = listing.of_path(disk_path(job.path), roots, settings.DATA_DIR)
    job.notes = [storable(note) for note in reading.report()]
    return entries


def _list_sent(sent: Sent, listing: Listing) -> list[Entry]:
    tree = sent.tree(listing.staging, listing.reading)
    if not sent.file:
        return listing.of_folder(tree, sent.folder)
    with sent.opened(tree) as (file, place):
        return listing.of_file(file, sent.file, place, sent.folder, finder(tree))


def list_files(claim: Claim[Import]) -> None:
    job = claim.job
    try:
        with job.decoding(), staging_area(job.token) as staging:
            entries = _sent(job) if job.files_sent else list_source(job, staging)
    except UserError:
        scratch.clear(job.token, UNPACKED)
        raise
    with claim.holding():
        job.save(update_fields=["notes"])
    if job.may_have_moved:
        go_on_from_other_paths(job, entries)
    _record_all(claim, entries)


def _sent(job: Import) -> list[Entry]:
    entries = (Entry(*fields) for fields in scratch.read_json(job.token, "entries"))
    return [entry._replace(place=Place(*entry.place)) for entry in entries]


def download_flowers(claim: Claim[Import]) -> None:
    token, client, starts = claim.job.token, web_client(), flowers.piece_starts()
    kept = set(scratch.names(token))
    for number, start in enumerate(starts):
        if f"piece-{start}" not in kept:
            claim.report(number, len(starts))
            for at, piece in flowers.download_pieces(client, start).items():
                scratch.save(token, f"piece-{at}", piece)
                kept.add(f"piece-{at}")
    pieces = (read_file(scratch.path(token, f"piece-{start}")) for start in starts)
    try:
        with staging_area(token) as staging:
            entries = flowers.list_flowers(pieces, staging)
    except flowers.WrongDigest:
        scratch.clear(token)
        raise
    _record_all(claim, entries)


def _record_all(claim: Claim[Import], entries: Sequence[Entry]) -> None:
    if not entries:
        raise UserError("It holds no photos; choose another source.")
    rows = arrival_rows(claim.job, entries)
    rows.sort(key=_reading_order)
    forget_arrivals(claim.job)  # of an attempt that was interrupted
    for batch in batched(rows, ROWS_A_WRITE):
        with claim.holding():
            insert(Arrival, NewArrival._fields, batch)
    claim.report(len(rows), len(rows))


def _reading_order(row: NewArrival) -> tuple[str, str, int]:
    """Neighbours in storage become neighbours in a chunk. Downloads keep their source's order."""
    if row.kind == ON_WEB:
        return row.kind, "", 0
    return row.kind, row.location, row.start


def forget_arrivals(job: Import) -> None:
    for batch in batched(list(job.arrivals.values_list("pk", flat=True)), ROWS_A_WRITE):
        Arrival.objects.filter(pk__in=batch).delete()


def arrival_rows(job: Import, entries: Iterable[Entry], before: int = 0) -> list[NewArrival]:
    """Ties the names of existing categories to them, whatever their letter case."""
    existing, deleted = existing_categories(job), deleted_names(job)
    spellings = Spellings(existing)

    @cache
    def spelled(text: str) -> str:
        return spellings.adopt(category_name(text))

    counts: Counter[str] = Counter()
    rows = []
    for entry in entries:
        category, place = spelled(entry.category), entry.place
        counts[category] += 1
        row = NewArrival(
            job_id=job.pk,
            category=category,
            position=before + counts[category],
            source=storable(entry.source),
            kind=place.kind,
            location=storable(place.name),
            start=place.start,
            size=place.size,
            aspect=entry.aspect,
            url_hash=_url_hash(place.name) if place.kind == ON_WEB else None,
            url=storable(entry.url),
            page=storable(entry.page),
            author=storable(entry.author),
            licence=storable(entry.licence),
            licence_url=storable(entry.licence_url),
            attribution=storable(entry.attribution),
        )
        if category in deleted:
            row = row._replace(state=Arrival.State.SKIPPED.value, reason=CATEGORY_DELETED)
        rows.append(row)
    tie(job, {name: existing[name] for name in counts if name in existing})
    return rows


def _url_hash(url: str) -> int:
    return int.from_bytes(hashlib.sha256(storable(url).encode()).digest()[:8], signed=True)
