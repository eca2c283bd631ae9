"""Having a worker make a draft from runs or pools, which may mean copying many photos."""

from dataclasses import asdict

from evaluation.kinds import find_kind
from evaluation.models import MaterialUpload, Study, StudyCreation, VoteImport
from evaluation.studies.create import create_study
from evaluation.studies.options import Options, estimate_of, parse_options, passed_over
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Job
from pipeline.names import plain_name, unused_name


def free_name(suggestion: str) -> str:
    """A name for a study that was given none. No study has it, nor is about to."""
    active = {"status__in": Job.ACTIVE}
    used = {
        *Study.objects.values_list("name", flat=True),
        *StudyCreation.objects.filter(**active).values_list("name", flat=True),
        *VoteImport.objects.filter(**active).values_list("name", flat=True),
        *(job.settings["name"] for job in MaterialUpload.objects.filter(**active)),
    }
    return unused_name(plain_name(suggestion)[:180].rstrip(), used)


def launch_creation(name: str, kind_name: str, options: Options, author: str = "") -> StudyCreation:
    """Options that are unsound are refused here and now."""
    kind = find_kind(kind_name)
    settings, _ = parse_options(name, kind, kind.form, options.given(kind_name))
    job = StudyCreation(
        name=settings["name"], study_kind=kind_name, options=asdict(options), author=author
    )
    queue.launch(job)
    return job


def create(claim: Claim[StudyCreation]) -> None:
    job, kind = claim.job, find_kind(claim.job.study_kind)
    given = Options(**job.options).given(kind.name)
    settings, chosen = parse_options(job.name, kind, kind.form, given)
    choices = kind.choices(chosen)
    notes = [estimate_of(kind, choices, settings)]
    if "arms" in chosen:
        notes += passed_over(list(chosen["arms"].runs), given)
    StudyCreation.objects.filter(pk=job.pk).update(notes=list(filter(None, notes)))
    create_study(kind, choices, settings, job.author, claim)


STAGES = [Stage("Copying photos", create)]
register(StudyCreation, lambda job: STAGES)
