"""Knowing a source again after it was moved, renamed or copied."""

from collections.abc import Iterator, Sequence

from pipeline.imports.categories import tie
from pipeline.models import Import, Job
from pipeline.names import storable
from pipeline.sources.entries import Entry
from pipeline.sources.files.places import disk_path


def go_on_from_other_paths(job: Import, entries: Sequence[Entry]) -> None:
    """What `go_on_from_earlier` does by path, by the names and sizes of the files."""
    files = {(storable(entry.source), entry.place.size) for entry in entries}
    ids: dict[str, int] = {}
    for imports in _by_path(job):
        if _is_same_source(imports[-1], job, files):
            for earlier in imports:
                ids |= earlier.category_ids
    if ids:
        tie(job, ids)
        job.goes_on = True
        Import.objects.filter(pk=job.pk).update(goes_on=True)


def _by_path(job: Import) -> Iterator[list[Import]]:
    """The finished imports of each path, oldest first. The path that was used last comes last."""
    alike = {"origin": job.origin, "category": job.category, "is_sample": job.is_sample}
    found: dict[str, list[Import]] = {}
    for earlier in Import.objects.filter(status=Job.Status.DONE, **alike).order_by("pk"):
        found[earlier.path] = [*found.pop(earlier.path, []), earlier]
    return iter(found.values())


def _is_same_source(earlier: Import, job: Import, files: set[tuple[str, int]]) -> bool:
    if known := set(earlier.arrivals.values_list("source", "size")):
        return 2 * len(known & files) > min(len(known), len(files))
    # All its photos were deleted, and with them the record of its files.
    return earlier.title == job.title and not disk_path(earlier.path).exists()
