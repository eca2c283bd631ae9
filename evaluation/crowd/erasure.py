"""Erasing a rater who asks for it."""

from evaluation.crowd import slots
from evaluation.crowd.prolific import polling
from evaluation.kinds import kind_of
from evaluation.models import Rater
from evaluation.results.downloads import discard_downloads


def erase_rater(rater: Rater, author: str) -> None:
    """Delete a rater with their id, answers and log lines. Their slots come free."""
    study = rater.study
    polling.require_settled(study, rater)
    with slots.locked(study):
        tasks = rater.task_ids()
        slots.release_all(rater)
        rater.delete()
        study.log("Erased one rater's data.", author)
    discard_downloads(study)
    kind_of(study).recount(study, tasks)
    polling.poll_soon(study)
