"""A folder or file of another machine, sent as an upload, to be read as a command would read it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import IO, TypeVar

from pipeline.errors import UserError
from pipeline.imports.staging import require_batches, staging_area, uploaded_files
from pipeline.jobs import scratch
from pipeline.models import FileJob
from pipeline.names import storable
from pipeline.sources.entries import NOWHERE, Place, Tree, inner_path, web_address
from pipeline.sources.files.archives import is_archive
from pipeline.sources.files.folders import PHOTO_NAME
from pipeline.sources.files.paths import Finder
from pipeline.sources.files.places import StagingArea, unreadable
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import gather
from pipeline.tables.read import TableFile

RECORD = "how-sent"  # its name among the working files
NOT_SENT = Place(NOWHERE, unreadable(FileNotFoundError()))

J = TypeVar("J", bound=FileJob)


class UploadUsed(UserError):
    def __init__(self) -> None:
        super().__init__("That upload has been used for something else; send the files again.")


@dataclass(frozen=True)
class Sent:
    """The files of `folder` or, with `file`, that one file of it and those that it names."""

    token: str
    batches: int
    folder: str = "photos"
    file: str = ""

    @classmethod
    def of(cls, job: FileJob) -> "Sent | None":
        is_recorded = RECORD in scratch.names(job.token)
        return cls(**scratch.read_json(job.token, RECORD)) if is_recorded else None

    def record(self) -> None:
        require_batches(self.token, self.batches)
        scratch.save_json(self.token, RECORD, asdict(self))

    def tree(self, staging: StagingArea, reading: Reading) -> Tree:
        return gather(uploaded_files(self.token, self.batches), "the upload", staging, reading)

    @contextmanager
    def opened(self, tree: Tree) -> Iterator[tuple[IO[bytes], Place]]:
        if not (place := tree.get(inner_path(self.file) or "")):
            raise UserError(f"The upload has no file “{self.file}”; send it, and not hidden.")
        if place.kind == NOWHERE:
            raise UserError(f"{self.file}: {place.name}")
        # A staging area has one file open at a time, and the caller's goes on to others.
        with staging_area(self.token) as staging, staging.open(place) as file:
            yield file, place

    def files_named(
        self, open_table: Callable[[IO[bytes], str, Reading], TableFile], reading: Reading
    ) -> dict[str, str]:
        """If `file` is a table: each path in it that has not come, and the name to send it by."""
        require_batches(self.token, self.batches)
        with staging_area(self.token) as staging:
            tree = self.tree(staging, reading)
            with self.opened(tree) as (file, place):
                if is_archive(file) or PHOTO_NAME.search(self.file) or staging.holds_photo(place):
                    return {}
                table = open_table(file, self.file, reading)
        cells, find = filter(None, (row.get("file") for row in table)), finder(tree)
        wanted = (cell for cell in cells if not web_address(cell) and find(cell) is NOT_SENT)
        return {cell: name_for(cell) for cell in wanted}


def name_for(cell: str) -> str:
    """A table's path may be absolute or lead upwards, which a name in an upload may not."""
    return f"named/{hashlib.sha256(storable(cell).encode()).hexdigest()}"


def finder(tree: Tree) -> Finder:
    return lambda cell: tree.get(name_for(cell)) or tree.get(cell, NOT_SENT)


def job_using(token: str) -> FileJob | None:
    jobs = (model.objects.filter(token=token).first() for model in FileJob.__subclasses__())
    return next(filter(None, jobs), None)


def repeated(job: J, *same: str) -> J | None:
    """An upload starts one job. This gives it, if it was asked for with the `same` fields."""
    if (earlier := job_using(job.token)) is None:
        return None
    if not isinstance(earlier, type(job)) or any(
        getattr(earlier, name) != getattr(job, name) for name in same
    ):
        raise UploadUsed
    return earlier
