"""Exports that a job has written and that wait to be fetched."""

from evaluation.models import Study
from pipeline.jobs import execution, scratch
from pipeline.models import Job

OUTDATED = "Something in the study was erased meanwhile; ask for the file again."


def discard_downloads(study: Study) -> None:
    """Delete a study's prepared files, which may hold what has just been erased."""
    for download in study.downloads.all():
        execution.halt(download.pk, Job.Status.CANCELLED, OUTDATED)
        scratch.clear(download.token)
    study.downloads.update(notices=[])
