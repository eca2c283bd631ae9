"""The list of studies, and the jobs that add to it. Each one's result has the id, as `study`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from ninja.responses import Response
from pydantic import Field

from evaluation.kinds import KINDS
from evaluation.kinds.cleanup.pool.scoring import rehearsal_report
from evaluation.kinds.comparison.making.upload_job import SentImages, launch_comparison, remarks
from evaluation.kinds.comparison.sources.sent import files_named
from evaluation.kinds.comparison.sources.tables import open_images, open_prompts
from evaluation.models import MaterialUpload, Rehearsal, Study, StudyCreation, VoteImport
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies import simulate
from evaluation.studies.create import find_study
from evaluation.studies.creation_job import free_name, launch_creation
from evaluation.studies.import_votes import import_report, launch_vote_import
from evaluation.studies.options import Options
from evaluation.studies.truth import read_truth
from evaluation.views.staff.actions import author
from iconic_site.api.errors import found, refused_as
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from iconic_site.api.paging import Page, Paging, page
from iconic_site.api.repeats import reads_first, repeatable, together
from iconic_site.api.studies.running import StudyLine
from iconic_site.api.uploads import Upload, single_file
from pipeline.errors import UserError
from pipeline.imports.sent import UploadUsed, job_using, repeated
from pipeline.sources.files.reading import Reading
from pipeline.tables.encodings import checked_encoding

router = Router()

Names = Annotated[list[str], Field(min_length=1)]
Value = bool | int | float | str | None


class StudyFilter(Paging):
    name: str | None = Field(None, description="Only this study; 404 if there is none.")


class NewStudy(Input):
    name: str | None = None
    """By default it is named after what it compares, with a number if that is taken."""
    kind: Literal[tuple(KINDS)] = DEFAULT_KIND  # type: ignore[valid-type]
    categories: Names | None = None
    """By name. By default, all that have finished runs."""
    methods: Names | None = None
    raters: int | None = None
    """For each page."""
    pages: int | None = None
    """The most for one rater."""
    recruiting: str | None = None
    questions: Names | None = None
    settings: dict[str, Value | list[str] | dict[str, str]] = {}
    """Any other field of the study's form, as `iconic study create --set` takes them."""
    images: Upload | None = None
    """For pairs and scales: `model/id.png`, an archive of that, or a table `prompt,model,file`.

    It may also hold the files that a table names, under the names that `/image-tables` gives.
    """
    models: dict[str, str] = {}
    """Models' names by their folders or archives, for names that a folder cannot have."""
    prompts: Upload | None = None
    """One table: `id,prompt`, and perhaps `group` and `reference`."""
    encoding: str = ""

    def options(self) -> Options:
        named = self.model_dump(include=Options.__annotations__.keys() - {"fields"})
        return Options(**named, fields=list(_as_written(self.settings)))

    def chosen_name(self) -> str:
        if self.name is not None:
            return self.name
        compared = self.methods or list(self.models.values())
        return free_name(" vs ".join(compared) if compared[1:] else f"My {self.kind} study")


class ImageTable(Input):
    table: Upload
    of: Literal["images", "prompts"]
    encoding: str = ""


class NewImport(Input):
    name: str
    votes: Upload
    """One table, as `iconic study import` takes it."""
    encoding: str = ""


class NewRehearsal(Input):
    lead: int = 0
    """An invented lead for the first method, in percentage points."""
    seed: int = Field(0, ge=0)
    truth: Upload | None = None
    """One table, `category,file`, of the photos that belong."""
    error: float | None = None
    """With `truth`: the share of votes that are wrong."""
    encoding: str = ""


def _as_written(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """As a command gives them, so that one parser reads both."""
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{key}", text) for key, text in value.items())
        elif isinstance(value, list) and name.startswith("labels"):
            yield name, "|".join(value)
        elif isinstance(value, list):
            if value[1:] and name not in ("rules", "categories", "methods", "questions"):
                raise UserError(f"{name} takes one value, not a list.")
            yield from ((name, each) for each in value)
        else:
            yield name, "" if value is None else str(value)


def _encoding(name: str) -> str:
    return name and checked_encoding(name)


@router.get("/studies", response=Page[StudyLine])
def list_studies(request: HttpRequest, query: Query[StudyFilter]) -> Any:
    studies = Study.objects.all()
    if query.name is not None:
        with refused_as(404):
            studies = studies.filter(pk=find_study(query.name).pk)
    return page(studies, query)


@router.post("/studies", response={202: JobOut})
def create_study(request: HttpRequest, body: NewStudy) -> Any:
    """Make a draft from runs, pools or models' images. Then open it, by changing its status."""
    name, options = body.chosen_name(), body.options()
    if not body.images:
        if body.prompts or body.models:
            raise UserError("Prompts and models describe models' images; give those as `images`.")
        return job_out(launch_creation(name, body.kind, options, author(request)))
    if job_using(body.images.id):
        raise UploadUsed
    if body.prompts:
        with single_file(body.prompts):
            pass  # which refuses any other upload
    sent = SentImages(
        body.images.id,
        body.images.batches,
        body.prompts.id if body.prompts else "",
        body.models,
        _encoding(body.encoding),
    )
    return job_out(launch_comparison(name, body.kind, options, sent, author(request)))


@router.post("/image-tables", response=dict[str, str])
@reads_first
def read_image_table(request: HttpRequest, body: ImageTable) -> Any:
    """Each path that a comparison's table names, and the name to send its file by."""
    open_table = open_images if body.of == "images" else open_prompts
    with single_file(body.table) as (file, called):
        return files_named(open_table(file, called, Reading(_encoding(body.encoding))))


@router.post("/vote-imports", response={202: JobOut})
@repeatable
def import_votes(request: HttpRequest, body: NewImport) -> Any:
    """Make a closed study of votes that were collected elsewhere. An upload gets only one job."""
    if earlier := repeated(VoteImport(token=body.votes.id, name=body.name.strip()), "name"):
        return job_out(earlier)
    encoding = _encoding(body.encoding)
    with single_file(body.votes) as (file, called):
        job = launch_vote_import(
            body.name, file, called, author(request), encoding=encoding, token=body.votes.id
        )
    return job_out(job)


@router.post("/studies/{id}/rehearsals", response={202: JobOut})
@reads_first
def rehearse_study(request: HttpRequest, id: PathId, body: NewRehearsal) -> Any:
    """Have simulated raters fill a copy of the study, which is marked as simulated."""
    study, truth = found(Study, id), None
    with refused_as(409):
        simulate.require_simulation(study)
    if body.truth:
        with single_file(body.truth) as (file, called):
            truth = read_truth(study, file, body.error or 0, _encoding(body.encoding), called)
    elif body.error is not None:
        raise UserError("Raters can err only against the truth; give that too.")

    def launch() -> HttpResponse:
        job = simulate.launch_rehearsal(found(Study, id), body.lead, body.seed, truth)
        return Response(JobOut.model_validate(job_out(job)), status=202)

    return together(request, launch)


@outcome.register
def _(job: StudyCreation) -> Outcome:
    return Outcome(job.notes, {"study": job.study_id})


@outcome.register
def _(job: MaterialUpload) -> Outcome:
    return Outcome(remarks(job.summary), {"study": job.study_id})


@outcome.register
def _(job: VoteImport) -> Outcome:
    return Outcome(import_report(job.study) if job.study else [], {"study": job.study_id})


@outcome.register
def _(job: Rehearsal) -> Outcome:
    if not (study := job.study):
        return Outcome([], {})
    truth = simulate.truth_of(job)
    said = [*(truth.notes if truth else ()), *rehearsal_report(study, job.original, truth)]
    return Outcome(said, {"study": study.pk})
