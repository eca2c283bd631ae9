"""Making a study from votes that were collected elsewhere."""

from pathlib import Path
from typing import IO

from django.utils import timezone

from evaluation.kinds import VoteSource, kind_of
from evaluation.models import Study, VoteImport
from evaluation.studies.saving import making, require_unused
from pipeline.errors import UserError
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Job
from pipeline.names import storable
from pipeline.reporting import Report, unreported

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
    """Make a closed study. Errors call the file `file_name`, if it has none of its own."""
    name = new_name(name)
    study = Study(name=name, status=Study.Status.CLOSED, closed=timezone.now(), imported=True)
    with making(study, claim):
        kind_of(study).import_votes(study, VoteSource(file, file_name, name, encoding), report)
        study.simulated = not study.raters.exclude(pseudonym__regex="^simulated-").exists()
        study.log("Imported the votes.", author)
    return study


def launch_vote_import(name: str, file: IO[bytes], file_name: str, author: str = "") -> VoteImport:
    """Keep an upload, and have a worker import it."""
    name = new_name(name)
    if VoteImport.objects.filter(name=name, status__in=Job.ACTIVE).exists():
        raise UserError(f"Votes are being imported as “{name}” already; choose another name.")
    job = VoteImport(
        name=name, file_name=storable(file_name), author=author, token=scratch.new_token()
    )
    scratch.save_file(job.token, "votes", file)
    queue.launch(job)
    return job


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
