"""Waiting in a terminal for the job that makes a new study ready."""

from evaluation.kinds import kind_of
from evaluation.models import Study
from pipeline.jobs import queue
from pipeline.jobs.waiting import finish


def see_prepared(study: Study) -> None:
    """A job that was cancelled, or that failed, is taken up again."""
    if job := kind_of(study).preparation(study):
        queue.retry(job)
        finish([job])
