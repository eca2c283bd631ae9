"""Whether a study is done, and if not, whether waiting will make it so."""

from typing import Literal, NamedTuple

from evaluation.crowd.invitations import invited
from evaluation.kinds import KINDS, KindMissing, kind_of
from evaluation.models import Recruiting, Study
from pipeline.models import Job


class Outlook(NamedTuple):
    state: Literal["done", "waiting", "stuck"]
    remark: str = ""


def outlook(study: Study) -> Outlook:
    """A stuck study needs something of an admin. A paused one is expected to go on."""
    if study.kind not in KINDS:
        return Outlook("stuck", str(KindMissing(study.kind)))
    if study.imported or study.simulated:
        return Outlook("done")
    if study.is_draft:
        return Outlook("stuck", f"“{study}” is a draft, so nobody can join it; open it first.")
    if study.is_closing:
        return Outlook("waiting", f"“{study}” is closed, but for the pages in raters’ hands.")
    if has_its_answers(study):
        return Outlook("done")
    if study.status == Study.Status.CLOSED:
        return Outlook("done", f"“{study}” was closed before it had all its answers.")
    if (job := kind_of(study).preparation(study)) and job.status in Job.HALTED:
        why = job.error or "it was cancelled."
        return Outlook("stuck", f"“{study}” has not been prepared: {why}")
    if study.recruiting == Recruiting.INVITATION and not anyone_can_go_on(study):
        return Outlook("stuck", f"“{study}” needs more raters than it has invited; invite more.")
    if study.status == Study.Status.PAUSED:
        return Outlook("waiting", f"“{study}” is paused; it goes on when an admin opens it again.")
    return Outlook("waiting")


def has_its_answers(study: Study) -> bool:
    kind = kind_of(study)
    if kind.learns:
        return kind.is_complete(study)
    return not kind.raters_wanted(study, 1) if kind.on_demand else study.is_full()


def anyone_can_go_on(study: Study) -> bool:
    unfinished = invited(study).filter(finished=None, excluded=False)
    return unfinished.exists() or study.pages_in_hand().exists()
