"""Exports that a job has written and that wait to be fetched."""

from evaluation.models import Study
from pipeline.jobs import scratch


def discard_downloads(study: Study) -> None:
    """Delete a study's prepared files, which may hold what has just been erased."""
    for download in study.downloads.all():
        download.delete()
        scratch.clear(download.token)
