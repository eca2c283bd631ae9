"""An admin's word on a rater, and all that follows from it."""

from evaluation.crowd.prolific import polling
from evaluation.crowd.quality import set_excluded
from evaluation.models import Rater
from pipeline.errors import UserError


def review(rater: Rater, excluded: bool, reason: str, author: str) -> None:
    """An admin's decision to exclude or restore a rater, which the rules then leave alone."""
    if not reason.strip():
        raise UserError("Give a reason, so that the study's log can show it.")
    rater.reviewed = True
    set_excluded(rater, excluded, reason.strip(), author)
    polling.poll_soon(rater.study)  # the study may want another place, or one fewer
