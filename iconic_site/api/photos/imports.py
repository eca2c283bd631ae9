"""Adding photos, and picks that a method made elsewhere."""

from pathlib import Path
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import found
from iconic_site.api.files import TABLE_TYPES, sends, table_response
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from iconic_site.api.repeats import reads_first, repeatable
from iconic_site.api.uploads import Upload
from pipeline.exports import Table
from pipeline.imports import launch, report
from pipeline.imports.categories import tied_categories
from pipeline.imports.picks import DEFAULT_PICKS, MOST_PICKS
from pipeline.imports.picks_job import launch_sent_picks
from pipeline.imports.sample import launch_sample
from pipeline.imports.searching import DEFAULT_COUNT, launch_search
from pipeline.imports.sent import Sent
from pipeline.models import Import, PicksUpload
from pipeline.sources.files.manifests import open_manifest
from pipeline.sources.files.picks import open_table
from pipeline.sources.files.reading import Reading
from pipeline.sources.services import SERVICES
from pipeline.sources.services.base import Search
from pipeline.tables.encodings import checked_encoding

router = Router(tags=["Adding photos and picks"])


class SentPath(Input):
    upload: Upload
    folder: str = Field("photos", min_length=1, max_length=1000)
    """What the folder that held the files is called."""
    file: str = Field("", max_length=1000)
    """To read this archive, table or photo of the upload. The rest are files that it names."""
    encoding: str = ""
    """Of text that is not Unicode."""

    def sent(self) -> Sent:
        return Sent(self.upload.id, self.upload.batches, self.folder, self.file)


class SentPhotos(SentPath):
    category: str = ""
    """Takes every photo. Without it, sub-folders or the manifest decide."""


class SentPicks(SentPath):
    picks: int = Field(DEFAULT_PICKS, ge=1, le=MOST_PICKS)
    """How many at the top of each list are its picks."""


class SentTable(SentPath):
    of: Literal["photos", "picks"]


class ServerPath(Input):
    path: str = Field(max_length=4000)
    """The whole path of a folder, archive or manifest inside one of ICONIC_IMPORT_FOLDERS."""
    category: str = ""
    encoding: str = ""


class WebSearch(Input):
    service: Literal[tuple(SERVICES)]  # type: ignore[valid-type]
    words: str = Field(max_length=200)
    count: int = DEFAULT_COUNT
    category: str = ""
    """Without it, the words name it."""
    any_licence: bool = False
    contact: str = Field("", max_length=200)
    """For Commons, unless ICONIC_CONTACT is set: your e-mail or web address."""
    key: str = Field("", max_length=200)
    """For Flickr, unless ICONIC_FLICKR_KEY is set."""


class NamedFiles(Schema):
    files: dict[str, str] = Field(description="For each path, the name to send its file by.")


class Format(Schema):
    format: Literal["csv", "jsonl"] = "csv"


@outcome.register
def _(job: Import) -> Outcome:
    categories = tied_categories(job, job.pools).values()
    result = {**job.totals, "categories": list(dict.fromkeys(one.name for one in categories))}
    return Outcome(list(report.summary(job, "the import's table")), result)


@outcome.register
def _(job: PicksUpload) -> Outcome:
    return Outcome(
        job.summary, {"runs": list(job.runs.order_by("pk").values_list("pk", flat=True))}
    )


@router.post("/imports", response={202: JobOut})
def add_photos(request: HttpRequest, body: SentPhotos) -> Any:
    """Read an upload as `iconic add` reads a folder or file."""
    return job_out(launch.launch_sent(body.sent(), body.category, body.encoding))


@router.post("/imports/server", response={202: JobOut})
def add_photos_from_the_server(request: HttpRequest, body: ServerPath) -> Any:
    return job_out(launch.launch_listed_path(Path(body.path), body.category, body.encoding))


@router.post("/imports/search", response={202: JobOut})
def add_photos_from_the_web(request: HttpRequest, body: WebSearch) -> Any:
    """Asking again for a search that did not end goes on with it."""
    search = Search(body.words, body.count, body.any_licence, body.key, body.contact)
    return job_out(launch_search(body.service, search, body.category))


@router.post("/imports/sample", response={202: JobOut})
@repeatable
def add_the_drawn_sample(request: HttpRequest) -> Any:
    return job_out(launch_sample())


@router.get("/imports/{id}/table", openapi_extra=sends(*TABLE_TYPES))
def get_import_table(request: HttpRequest, id: PathId, query: Query[Format]) -> Any:
    """What became of every entry, and why."""
    table = Table(report.COLUMNS, report.rows(found(Import, id)))
    return table_response(f"import-{id}", table, query.format)


@router.post("/picks", response={202: JobOut})
def add_picks(request: HttpRequest, body: SentPicks) -> Any:
    """Read an upload as `iconic upload` reads a folder, zip or table."""
    return job_out(launch_sent_picks(body.sent(), body.picks, body.encoding))


@router.post("/named-files", response=NamedFiles)
@reads_first
def list_files_that_a_table_names(request: HttpRequest, body: SentTable) -> Any:
    """Send those that you have as further batches, before you add the photos or picks."""
    reader = open_manifest if body.of == "photos" else open_table
    return {"files": body.sent().files_named(reader, Reading(checked_encoding(body.encoding)))}
