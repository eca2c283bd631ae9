from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.core.files.storage import FileSystemStorage, default_storage

from pipeline.errors import UserError
from pipeline.jobs import scratch
from pipeline.sources.entries import Place, check_count
from pipeline.sources.files.places import StagingArea
from pipeline.storage.working import working_folder

UNPACKED = "unpacked"  # begins the names of the working files that an archive is unpacked into


def staging_area(token: str, name: str = UNPACKED) -> StagingArea:
    return StagingArea(default_storage, scratch.path(token, name))


@contextmanager
def temporary_staging() -> Iterator[StagingArea]:
    """For a command that reads a source itself."""
    with (
        working_folder("iconic-picks-") as folder,
        StagingArea(FileSystemStorage(folder), "picks") as staging,
    ):
        yield staging


def require_batches(token: str, batches: int) -> None:
    received = {name for name in scratch.names(token) if name.startswith("batch-")}
    if len(received) < batches or any(f"batch-{n}" not in received for n in range(batches)):
        raise UserError("Part of the upload did not arrive; choose the files again.")


def uploaded_files(token: str, batches: int) -> list[tuple[str, Place]]:
    files = []
    for batch in range(batches):
        sent = scratch.read_json(token, f"batch-{batch}")
        files += [(name, Place(*place)) for name, place in sent]
        check_count(len(files), "The upload")
    return files


@contextmanager
def only_file(token: str, batches: int) -> Iterator[tuple[IO[bytes], str]]:
    """The file of an upload that must be one table or archive, and its name."""
    require_batches(token, batches)
    files = uploaded_files(token, batches)
    if len(files) != 1:
        raise UserError(f"The upload holds {len(files):,} files; send one table or archive.")
    ((name, place),) = files
    with staging_area(token) as staging, staging.open(place) as file:
        yield file, name.rpartition("/")[2]
