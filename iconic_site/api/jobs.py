"""Following, cancelling and retrying jobs of every type."""

from datetime import datetime
from functools import singledispatch
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from evaluation.models.prolific import Polling
from iconic_site.api.errors import found
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.paging import Page, Paging, page
from iconic_site.api.repeats import repeatable
from pipeline.imports.upload_jobs import retry_with_encoding
from pipeline.jobs import queue
from pipeline.jobs.progress import StageProgress, progress
from pipeline.models import Job
from pipeline.models.file_jobs import ReadsText
from pipeline.views.links import site_address

router = Router(tags=["Jobs"])

Status = Literal["waiting", "running", "done", "failed", "cancelled"]


class Outcome(NamedTuple):
    report: list[str]
    result: dict[str, Any]


@singledispatch
def outcome(job: Job) -> Outcome:
    """What a job that is done has to say. Each type registers its own."""
    return Outcome([], {})


class StageOut(Schema):
    name: str
    state: Literal["waiting", "running", "done"]
    done: int
    total: int = Field(description="0 until the stage knows its size.")
    in_percent: bool


class JobLine(Schema):
    id: int
    kind: str
    status: Status
    error: str = Field(description="Why it failed.")
    created: datetime
    finished: datetime | None


class JobOut(JobLine):
    title: str
    page: str = Field(description="Its address in a browser.")
    stages: list[StageOut]
    postponed_until: datetime | None = Field(description="When a service has asked it to wait.")
    encodings: list[str] = Field(description="To retry with, if its text is not Unicode.")
    report: list[str] = Field(description="Once it is done: what it did, and what it left out.")
    result: dict[str, Any] = Field(description="Once it is done: counts, and ids of what it made.")


STAGE_FIELDS, LINE_FIELDS = tuple(StageOut.model_fields), tuple(JobLine.model_fields)


class Retry(Input):
    encoding: str = ""
    """For a job that stopped at text which is not Unicode."""


def _line(job: Job) -> dict[str, Any]:
    fields = {name: getattr(job, name) for name in LINE_FIELDS}
    return fields | {"kind": job.kind.partition(".")[2]}


def job_out(job: Job) -> dict[str, Any]:
    job = found(Job, job.pk).specific()
    said = outcome(job) if job.status == Job.Status.DONE else Outcome([], {})
    postponed = job.postponed_chunk
    described = describe_job(job, site_address(), progress(job), said)
    return described | {"postponed_until": postponed and postponed.not_before}


def describe_job(job: Job, site: str, stages: list[StageProgress], said: Outcome) -> dict[str, Any]:
    """Exactly a `JobOut`'s fields, with no query, so that thousands can be given at once."""
    asking = isinstance(job, ReadsText) and job.status == Job.Status.FAILED
    return _line(job) | {
        "title": str(job),
        "page": site + job.get_absolute_url(),
        "stages": [{name: getattr(stage, name) for name in STAGE_FIELDS} for stage in stages],
        "postponed_until": None,
        "encodings": [each.encoding for each in job.encoding_choices()] if asking else [],  # type: ignore[attr-defined]
        **said._asdict(),
    }


def _visible(request: HttpRequest) -> QuerySet[Job]:
    """What Prolific says when it refuses may name participants, who are for admins to know."""
    jobs = Job.objects.all()
    return jobs if request.user.is_superuser else jobs.exclude(kind=Polling._meta.label_lower)


class JobFilter(Paging):
    status: Status | None = None


@router.get("/jobs", response=Page[JobLine])
def list_jobs(request: HttpRequest, query: Query[JobFilter]) -> Any:
    jobs = _visible(request).filter(status=query.status) if query.status else _visible(request)
    return page(jobs, query, lambda rows: [_line(job) for job in rows])


@router.get("/jobs/{id}", response=JobOut)
def get_job(request: HttpRequest, id: PathId) -> Any:
    """Ask until `status` is `done`, `failed` or `cancelled`."""
    return job_out(found(_visible(request), id))


@router.post("/jobs/{id}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, id: PathId) -> Any:
    """A job that has ended stays as it is."""
    queue.cancel(job := found(Job, id))
    return job_out(job)


@router.post("/jobs/{id}/retry", response=JobOut)
@repeatable
def retry_job(request: HttpRequest, id: PathId, body: Retry = Retry()) -> Any:  # noqa: B008
    """Go on with a job that failed or was cancelled. Any other stays as it is."""
    job = found(Job, id).specific()
    if body.encoding:
        retry_with_encoding(job, body.encoding)
    else:
        queue.retry(job)
    return job_out(job)
