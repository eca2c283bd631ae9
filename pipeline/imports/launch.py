"""Launching imports, for commands and pages alike."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from django.conf import settings
from django.core.files import File

from pipeline.errors import UserError
from pipeline.imports.arrivals import forget_arrivals, list_source
from pipeline.imports.categories import (
    deleted_names,
    existing_categories,
    go_on_from_earlier,
    tied_categories,
)
from pipeline.imports.sent import Sent, repeated
from pipeline.imports.staging import require_batches, staging_area
from pipeline.jobs import queue, scratch
from pipeline.models import Import, Job
from pipeline.names import Spellings, category_name, name_key, storable
from pipeline.sources.entries import NOWHERE, ON_DISK, Entry, Place, inner_path, is_clutter
from pipeline.sources.files.archives import SUFFIXES
from pipeline.sources.files.folders import is_within
from pipeline.sources.files.places import PACK_BYTES, StagingArea, on_disk
from pipeline.tables.encodings import checked_encoding
from pipeline.vision.decode import BadPhoto


def launch_path(
    path: str | Path,
    category: str = "",
    *,
    is_sample: bool = False,
    encoding: str = "",
    again: bool = False,
) -> Import:
    """Import a folder, archive, manifest or photo on this machine.

    With `again`, it goes on from any earlier import of this path.
    """
    job = _path_import(path, category, roots=None)
    job.is_sample, job.encoding = is_sample, checked_encoding(encoding)
    if again:
        go_on_from_earlier(job)
    if settings.SHARED_QUEUE or is_sample:  # the sample's folder is gone by the time it is read
        _send_files(job)
    return _launch(job)


def launch_listed_path(path: Path, category: str, encoding: str = "") -> Import:
    roots = settings.IMPORT_FOLDERS
    # As it will be read: “..” is taken off before any link is followed.
    if not (path.is_absolute() and is_within(os.path.normpath(path), roots)):
        raise UserError("That path leaves the folders that the operator listed; name one inside.")
    job = _path_import(path, category, roots)
    job.encoding = checked_encoding(encoding)
    return _launch(job)


def _path_import(given: str | Path, category: str, roots: Sequence[Path] | None) -> Import:
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 (links keep their names)
    if not str(given) or not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (a name may be too long)
        raise UserError(f"There is no file or folder “{storable(str(given))}”; check its path.")
    job = new_import(Import.Origin.PATH, path.name or str(path), category)
    job.path = on_disk(str(path), 0).name
    job.roots = None if roots is None else [str(root) for root in roots]
    return job


def _send_files(job: Import) -> None:
    """Copy the source into storage, since workers on other machines cannot see this one's disk."""

    def sent(entry: Entry, staging: StagingArea) -> Entry:
        if entry.place.kind != ON_DISK:
            return entry
        try:
            return entry._replace(place=staging.put(staging.read(entry.place)))
        except BadPhoto as fault:
            return entry._replace(place=Place(NOWHERE, str(fault)))

    with staging_area(job.token, "sent") as staging:
        entries = [sent(entry, staging) for entry in list_source(job, staging)]
    scratch.save_json(job.token, "entries", entries)
    job.files_sent = True


def receive_batch(token: str, number: int, files: Iterable[tuple[str, File]]) -> None:
    """Keep one request's files, by path. Sending a batch again replaces it."""
    places = []
    with staging_area(token, f"upload-{number}") as staging:
        for name, file in files:
            if not (path := inner_path(storable(name))):
                raise UserError(f"“{name[:200]}” leads outside the upload; use relative paths.")
            if is_clutter(path):
                continue
            alone = file.size > PACK_BYTES or path.lower().endswith(SUFFIXES)
            place = staging.put_alone(file, file.size) if alone else staging.put(file.read())
            places.append((path, place))
    scratch.save_json(token, f"batch-{number}", places)


def launch_upload(token: str, batches: int, category: str) -> Import:
    if earlier := Import.objects.filter(token=token).first():
        return earlier
    require_batches(token, batches)
    tops = {path.partition("/")[0] for path, _ in scratch.read_json(token, "batch-0")}
    title = tops.pop() if len(tops) == 1 else "uploaded files"
    job = new_import(Import.Origin.UPLOAD, title, category)
    job.token, job.batches = token, batches
    return _launch(job)


def launch_sent(sent: Sent, category: str = "", encoding: str = "") -> Import:
    job = new_import(Import.Origin.UPLOAD, sent.file or sent.folder, category)
    job.token, job.batches, job.encoding = sent.token, sent.batches, checked_encoding(encoding)
    if earlier := repeated(job, "title", "category", "batches"):
        return earlier
    sent.record()
    return _launch(job)


def launch_flowers() -> Import:
    return resume_or_launch(new_import(Import.Origin.FLOWERS, "the flower set", ""))


def keep_arrived(job: Import) -> None:
    """Fetch nothing more, and pool the photos that have arrived."""
    queue.cancel(job)
    Import.objects.filter(pk=job.pk).update(cut_short=True)
    queue.retry(job)


def discard(job: Import) -> None:
    """Delete an import's record and working files. Photos that it added stay."""
    queue.cancel(job)
    forget_arrivals(job)
    job.delete()
    scratch.clear(job.token)


def new_import(origin: str, title: str, category: str) -> Import:
    return Import(
        origin=origin,
        title=storable(title),
        category=category_name(category) if category else "",
        token=scratch.new_token(),
    )


def _launch(job: Import) -> Import:
    """Names mean what they mean now, however long it waits. Its source may hold any of them."""
    existing = existing_categories(job)
    if not job.category:
        job.category_ids = existing
    elif name := Spellings(existing).find(job.category):
        job.category_ids |= {name: existing[name]}
    queue.launch(job)
    return job


def resume_or_launch(job: Import) -> Import:
    """Asking again for a download that did not end goes on with it."""
    identity = ("origin", "category", "service", "words", "wanted", "any_licence", "api_key")
    same = Import.objects.filter(**{name: getattr(job, name) for name in identity})
    for other in same.filter(cut_short=False).exclude(status=Job.Status.DONE):
        if (job.goes_on or not deleted_names(other)) and not _was_renamed(other):
            queue.retry(other)
            other.refresh_from_db()
            return other
    return _launch(job)


def _was_renamed(job: Import) -> bool:
    """Whether the category that takes all its photos now has another name than was asked for."""
    if not job.category:
        return False
    tied = tied_categories(job, job.category_ids).values()
    return any(name_key(category.name) != name_key(job.category) for category in tied)
