"""A study's verdict, and every table, chart and file that it offers."""

from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema

from evaluation.exports import downloads
from evaluation.exports.catalog import CONTENT_TYPES, Export, export, outputs
from evaluation.kinds import kind_of
from evaluation.models import Download, Study
from evaluation.results.outputs import File, Table
from evaluation.results.split import split_of_options
from evaluation.views.staff.results import kept_file
from iconic_site.api.errors import Refusal, found, refused_as
from iconic_site.api.files import sends
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from pipeline.tables import columns
from pipeline.views.access import any_staff
from pipeline.views.downloads import download

router = Router()

ANY_FILE = sends(*(one.partition(";")[0] for one in CONTENT_TYPES.values()), columns.CONTENT_TYPE)


class VerdictOut(Schema):
    sentences: list[str] = Field(
        description="Empty before any answer, and where nothing is tested."
    )
    has_leader: bool
    simulated: bool


class ExportOut(Schema):
    name: str
    type: Literal["table", "chart", "file"]
    formats: list[str]
    can_split: bool
    summary: str


class Counting(Schema):
    everyone: bool = Field(False, description="Count excluded and replaced raters too.")


class ExportOptions(Counting):
    format: str | None = Field(None, description="A table also comes as `xlsx` and `jsonl`.")
    split: str = Field("", description="Shares of train, validation and test, as in 80/10/10.")
    seed: int | None = Field(None, description="Of the split.")


class NewDownload(Input):
    name: str
    format: str | None = None
    everyone: bool = False
    split: str = ""
    seed: int | None = None


def _export(id: int, name: str, asked: ExportOptions | NewDownload) -> Export:
    study = found(Study, id)
    split = split_of_options(asked.split, asked.seed)
    results = kind_of(study).results(study, everyone=asked.everyone)
    with refused_as(422 if name in [one.name for one in outputs(study)] else 404):
        return export(results, name, asked.format, split)


@router.get("/studies/{id}/verdict", response=VerdictOut)
def get_verdict(request: HttpRequest, id: PathId, query: Query[Counting]) -> Any:
    """Which method leads so far, or what is proven of a whole pool's labels."""
    study = found(Study, id)
    kind = kind_of(study)
    results = kind.results(study, everyone=query.everyone)
    with refused_as(409):
        verdict = kind.verdict(results) if results.answers().exists() else None
    return {
        "sentences": [verdict.sentence] if verdict else kind.standing(study),
        "has_leader": bool(verdict and verdict.has_leader),
        "simulated": study.simulated,
    }


@router.get("/studies/{id}/exports", response=list[ExportOut])
def list_exports(request: HttpRequest, id: PathId) -> Any:
    """The table `columns` says what each column of each table means."""
    return [
        {
            "name": one.name,
            "type": "table"
            if isinstance(one, Table)
            else "file"
            if isinstance(one, File)
            else "chart",
            "formats": one.formats,
            "can_split": isinstance(one, File) and one.can_split,
            "summary": one.summary,
        }
        for one in outputs(found(Study, id))
    ]


@router.get("/studies/{id}/exports/{name}", openapi_extra=ANY_FILE)
def get_export(
    request: HttpRequest, id: PathId, name: str, query: Query[ExportOptions]
) -> HttpResponseBase:
    """It is sent as it is written. For a dataset's notices too, ask for a download instead."""
    file = _export(id, name, query)
    with refused_as(409):
        return download(file.saved_as, file.begin(), file.content_type)


@router.post("/studies/{id}/downloads", response={202: JobOut})
@any_staff
def prepare_download(request: HttpRequest, id: PathId, body: NewDownload) -> Any:
    """Have a job write an export, which is kept for a day. Its report is what to know about it."""
    return job_out(downloads.launch_download(_export(id, body.name, body)))


@router.get("/downloads/{id}", openapi_extra=ANY_FILE)
def get_download(request: HttpRequest, id: PathId) -> HttpResponseBase:
    """By the id of its job."""
    job = found(Download, id)
    if not downloads.is_kept(job):
        raise Refusal(409, "The file is not written yet, or no longer kept; ask for it again.")
    return kept_file(job)


@outcome.register
def _(job: Download) -> Outcome:
    return Outcome(job.notices, {"download": job.pk})
