"""Methods and their runs."""

from datetime import datetime
from itertools import repeat
from typing import Any

from django.http import HttpRequest, JsonResponse
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import found
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, Status, describe_job, job_out, outcome
from iconic_site.api.paging import Page, Paging, page
from iconic_site.api.photos.categories import named
from iconic_site.api.repeats import repeatable
from iconic_site.deletion.launch import launch_deletion
from pipeline.categories.matching import find_categories
from pipeline.jobs.progress import progress_of_each
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.methods.readiness import readiness
from pipeline.models import Run
from pipeline.runs import (
    LARGEST_SEED,
    find_methods,
    launch_runs,
    pick_counts,
    run_summary,
    shared_parameters,
)
from pipeline.views.links import site_address

router = Router(tags=["Methods and runs"])


class Parameter(Schema):
    name: str
    default: Any
    least: float | None
    most: float | None
    choices: list[str]
    help: str


class MethodOut(Schema):
    name: str
    summary: str
    default: bool = Field(description="It runs when no method is named.")
    download: str = Field(description="The weights that its first run will download, if any.")
    fault: str = Field(description="Why it cannot run, if it cannot.")
    parameters: list[Parameter]


class RunOut(Schema):
    id: int = Field(description="Also that of its job.")
    category: str = Field(validation_alias="category.name")
    method: str
    status: Status
    error: str
    seed: int
    parameters: dict[str, Any]
    version: str
    is_uploaded: bool
    notes: list[str] = Field(validation_alias="current_notes")
    created: datetime


class RunFilter(Paging):
    category: str | None = None
    method: str | None = None


class Launch(Input):
    methods: list[str] = []
    """Without any, the default ones."""
    categories: list[str] = []
    """Without any, all of your own."""
    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    parameters: dict[str, int | float | str | None] = {}
    """Each is for those of the methods that have it."""


@outcome.register
def _(job: Run) -> Outcome:
    return _outcome(job, job.picks().count())


def _outcome(run: Run, picks: int) -> Outcome:
    result = {"category": run.category.name, "method": run.method, "picks": picks}
    return Outcome([run_summary(run, picks)], result)


def _described(method: Method) -> dict[str, Any]:
    ready = readiness(method)
    parameters = [
        {
            "name": name,
            "default": field.initial,
            "least": getattr(field, "min_value", None),
            "most": getattr(field, "max_value", None),
            "choices": [str(value) for value, _ in getattr(field, "choices", ())],
            "help": str(field.help_text),
        }
        for name, field in method.parameters.base_fields.items()
    ]
    return vars(method) | {
        "download": ready.download,
        "fault": ready.fault,
        "parameters": parameters,
    }


@router.get("/methods", response=list[MethodOut])
def list_methods(request: HttpRequest) -> Any:
    """Best first."""
    return [_described(method) for method in METHODS.values()]


@router.post("/runs", response={202: list[JobOut]})
@repeatable
def start_runs(request: HttpRequest, body: Launch) -> Any:
    """Run each method on each category.

    If its latest run had the same photos, parameters and seed, that one is given again.
    """
    methods = find_methods(body.methods)
    parameters = shared_parameters(methods, body.parameters)
    runs = launch_runs(find_categories(body.categories), methods, body.seed, parameters, reuse=True)
    site, picks = site_address(), pick_counts([run for run in runs if not run.is_active])
    said = (Outcome([], {}) if run.is_active else _outcome(run, picks[run.pk]) for run in runs)
    jobs = map(describe_job, runs, repeat(site), progress_of_each(runs), said)
    # Checking thousands against the schema would take seconds.
    return JsonResponse(list(jobs), safe=False, status=202)


@router.get("/runs", response=Page[RunOut])
def list_runs(request: HttpRequest, query: Query[RunFilter]) -> Any:
    runs = Run.objects.in_brief()
    if category := named(query.category):
        runs = runs.filter(category=category)
    return page(runs if query.method is None else runs.filter(method=query.method), query)


@router.get("/runs/{id}", response=RunOut)
def get_run(request: HttpRequest, id: PathId) -> Any:
    """Its picks and whole ranking are exports."""
    return found(Run, id)


@router.delete("/runs/{id}", response={202: JobOut})
def delete_run(request: HttpRequest, id: PathId) -> Any:
    return job_out(launch_deletion(found(Run, id)))
