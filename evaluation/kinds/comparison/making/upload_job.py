"""The job that reads an upload of models' images and, once an admin confirms, makes the draft."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from typing import Any, NamedTuple

from django.db import transaction

from evaluation.kinds import find_kind
from evaluation.kinds.comparison.making.forms import choices_of
from evaluation.kinds.comparison.material import Material, Prompt, StoredImage
from evaluation.kinds.comparison.sources.images import ImageFiles
from evaluation.kinds.comparison.sources.listing import Source
from evaluation.kinds.comparison.sources.sent import check_models
from evaluation.kinds.comparison.sources.summary import headline
from evaluation.kinds.comparison.sources.survey import survey
from evaluation.kinds.comparison.sources.tables import open_prompts
from evaluation.models import MaterialUpload
from evaluation.studies.create import create_study
from evaluation.studies.forms import cleaned
from evaluation.studies.options import Options, files_form_of, parse_options, values
from evaluation.studies.settings import apply_settings, blank_study
from pipeline.errors import UserError
from pipeline.imports.staging import require_batches, staging_area, uploaded_files
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Job
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import gather
from pipeline.tables.read import TableFile

UNATTENDED = "unattended"  # in `posted`: nobody will be asked to confirm


class SentImages(NamedTuple):
    """Where a program's uploads lie, and how to read them."""

    token: str
    batches: int
    prompts_token: str
    models: dict[str, str]  # names, by folder or archive
    encoding: str


def launch_comparison(
    name: str, kind_name: str, options: Options, sent: SentImages, author: str = ""
) -> MaterialUpload:
    """Read the images and make the draft, in one go. Unsound options are refused here and now."""
    kind = find_kind(kind_name)
    form, given = files_form_of(kind), options.given(kind_name, has_images=True)
    settings, _ = parse_options(name, kind, form, given)
    check_models(sent.models)
    job = MaterialUpload(
        token=sent.token,
        study_kind=kind_name,
        posted={**values(form(initial=given)), **sent._asdict(), UNATTENDED: True},
        settings=settings,
        author=author,
        encoding=sent.encoding,
        confirmed=True,
    )
    return launch_reading(job)


def remarks(summary: dict[str, Any]) -> list[str]:
    said = [*summary["read"], summary["headline"], *summary["notes"], summary.get("estimate")]
    return list(filter(None, said))


def launch_reading(job: MaterialUpload) -> MaterialUpload:
    """An upload has one job. Other choices replace it, unless it is making the study already."""
    require_batches(job.token, job.posted["batches"])
    with transaction.atomic():
        if earlier := MaterialUpload.objects.select_for_update().filter(token=job.token).first():
            repeated = (earlier.study_kind, earlier.posted) == (job.study_kind, job.posted)
            if earlier.status not in Job.HALTED and (repeated or earlier.confirmed):
                return earlier
            job.encoding = earlier.encoding
            earlier.delete()
        queue.launch(job)
    return job


@transaction.atomic
def confirm(job: MaterialUpload) -> None:
    """A second call does nothing."""
    waiting = MaterialUpload.objects.filter(pk=job.pk, status=Job.Status.DONE, confirmed=False)
    if waiting.update(confirmed=True):
        job.refresh_from_db()
        job.status, job.finished = Job.Status.WAITING, None
        queue.launch(job)


def read(claim: Claim[MaterialUpload]) -> None:
    job, reading = claim.job, Reading(claim.job.encoding)
    kind, chosen = find_kind(job.study_kind), _chosen(job)
    with job.decoding(), _files_kept(), staging_area(job.token) as staging:
        source, images = Source(staging, reading), ImageFiles(staging)
        sent = uploaded_files(job.token, job.posted["batches"])
        tree = gather(sent, "the upload", staging, reading)
        found = source.of_upload(tree, _prompts_table(job, source), job.posted.get("models", {}))
        material = survey(found, chosen["needs"], images, reading, claim.report)
    summary = {"headline": headline(material), "notes": material.notes, "read": reading.report()}
    MaterialUpload.objects.filter(pk=job.pk).update(summary=summary)  # a refusal shows it too
    try:
        chosen["needs"].require_met(material)
    except UserError as error:
        if UNATTENDED in job.posted:  # so there is no page to show why
            raise UserError(" ".join([str(error), *summary["read"], *material.notes])) from None
        raise
    apply_settings(study := blank_study(kind), job.settings)
    summary["estimate"] = kind.estimate(study, choices_of(material, chosen))
    summary["questions"] = [question.text for question in chosen["questions"]]
    prompts = list(map(astuple, material.prompts))
    scratch.save_json(job.token, f"found-{job.pk}", [material.models, prompts, images.as_json()])
    claim.finish(summary=summary)


def store(claim: Claim[MaterialUpload]) -> None:
    job = claim.job
    with _files_kept(), staging_area(job.token) as staging:
        models, prompts, files = scratch.read_json(job.token, f"found-{job.pk}")
        (images := ImageFiles(staging)).load(files)
        material = Material(models, [_prompt(*one) for one in prompts], notes=job.summary["notes"])
        material.store, material.report = images.store, claim.report
        choices = choices_of(material, _chosen(job))
        create_study(find_kind(job.study_kind), choices, job.settings, job.author, claim)
    for token in filter(None, (job.token, job.posted["prompts_token"])):
        scratch.clear(token)


def _chosen(job: MaterialUpload) -> dict[str, Any]:
    form = find_kind(job.study_kind).files_form
    assert form
    return cleaned(form(job.posted))


def _prompts_table(job: MaterialUpload, source: Source) -> TableFile | None:
    token = job.posted["prompts_token"]
    for name, place in uploaded_files(token, 1) if token else ():
        with source.staging.open(place) as file:
            return open_prompts(file, name, source.reading)
    return None


def _prompt(name: str, text: str, group: str, reference: Any, samples: dict[str, Any]) -> Prompt:
    images = {model: [StoredImage(*one) for one in each] for model, each in samples.items()}
    return Prompt(name, text, group, reference and StoredImage(*reference), images)


@contextmanager
def _files_kept() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UserError("The files were kept for only a day; choose them again.") from None


READ = Stage("Reading images", read, in_percent=True)
STORE = Stage("Storing images", store, in_percent=True)


def stages(job: MaterialUpload) -> list[Stage[MaterialUpload]]:
    if UNATTENDED in job.posted:
        return [READ, STORE]
    return [STORE if job.confirmed else READ]


register(MaterialUpload, stages)
