"""Making a study from votes that were collected elsewhere."""

from pathlib import Path
from typing import IO

from django.db import IntegrityError
from django.utils import timezone

from evaluation.kinds import VoteSource, kind_of
from evaluation.models import Study, VoteImport
from evaluation.studies.saving import making, require_unused
from evaluation.studies.vote_layouts import choose_reading
from pipeline.errors import UserError
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Job
from pipeline.names import storable
from pipeline.reporting import Report, unreported
from pipeline.tables.read import file_name_of
from pipeline.tables.sheets import NotATable

LONGEST_NAME = 200


def new_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Give the study a name of up to {LONGEST_NAME} characters.")
    require_unused(name)
    return name


def import_votes(
    name: str,
    file: IO[bytes] | Path,
    author: str = "",
    *,
    file_name: str = "",
    encoding: str = "",
    report: Report = unreported,
    claim: Claim[VoteImport] | None = None,
) -> Study:
    """Make a closed study, of the kind that the headings tell. Errors call the file `file_name`."""
    name = new_name(name)
    source = VoteSource(file, file_name or file_name_of(file), name, encoding)
    kind, remark = choose_reading(source)
    study = Study(name=name, kind=kind.name, imported=True)
    study.status, study.closed = Study.Status.CLOSED, timezone.now()
    with making(study, claim):
        try:
            kind.import_votes(study, source, report)
        except UserError as error:
            if remark and type(error) in (UserError, NotATable):  # others have their own remedy
                raise type(error)(f"{error} {remark}") from error
            raise
        if remark:
            study.options["notes"].append(remark)
        study.simulated = not study.raters.exclude(pseudonym__regex="^simulated-").exists()
        study.log("Imported the votes.", author)
    return study


def launch_vote_import(
    name: str,
    file: IO[bytes],
    file_name: str,
    author: str = "",
    *,
    encoding: str = "",
    token: str = "",
) -> VoteImport:
    """Keep an upload, and have a worker import it. `token` is that of files sent ahead."""
    name = new_name(name)
    if VoteImport.objects.filter(name=name, status__in=Job.ACTIVE).exists():
        raise UserError(f"Votes are being imported as “{name}” already; choose another name.")
    job = VoteImport(name=name, file_name=storable(file_name), author=author, encoding=encoding)
    job.token = token or scratch.new_token()
    scratch.save_file(job.token, "votes", file)
    try:
        queue.launch(job)
    except IntegrityError:  # its repeat came at the same time
        return VoteImport.objects.get(token=job.token)
    return job


def import_report(study: Study) -> list[str]:
    """What was read, and what the study now holds."""
    kind = kind_of(study)
    return [*study.options.get("notes", []), kind.circumstances(kind.results(study))]


def import_upload(claim: Claim[VoteImport]) -> None:
    job = claim.job
    with job.decoding(), scratch.open_file(job.token, "votes") as file:
        import_votes(
            job.name,
            file,
            job.author,
            file_name=job.file_name,
            encoding=job.encoding,
            report=claim.report,
            claim=claim,
        )
    scratch.clear(job.token)


STAGES = [Stage("Importing", import_upload, in_percent=True)]
register(VoteImport, lambda job: STAGES)
