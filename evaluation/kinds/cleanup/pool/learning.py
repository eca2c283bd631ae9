"""The job that learns after every change, and ends the study when its targets are met."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F

from evaluation.crowd import slots
from evaluation.kinds.cleanup.forms import check_targets
from evaluation.kinds.cleanup.pool.standing import standings
from evaluation.kinds.cleanup.pool.steps import catch_up
from evaluation.models import Learning, Listing, Preparing, Study
from evaluation.models.pools import takes_pools
from evaluation.models.raters import PLATFORMS
from evaluation.studies import lifecycle
from evaluation.studies.copying import copy_soon
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Job

EXHAUSTED = "Every photo has had its votes, and the targets are not proven."
ENDED = "ended_itself"  # an option, which lasts until an admin opens or closes the study


def learn_soon(study: Study, category: int | None = None) -> None:
    """Note a change to one pool, or to all. A job takes it up after the commit."""
    pools = study.pools.filter(pk=category) if category else study.pools.all()
    pools.update(changes=F("changes") + 1)
    transaction.on_commit(partial(launch_learning, study), robust=True)


def launch_learning(study: Study) -> None:
    """A job under way looks for changes as it ends, with its row locked, so it misses none."""
    jobs = Job.objects.filter(pk__in=Learning.objects.filter(study=study).values("pk"))
    with slots.locked(study):
        is_active = list(jobs.select_for_update().filter(status__in=Job.ACTIVE).values("pk"))
        if not is_active and Study.objects.filter(pk=study.pk).exists():  # no rehearsal under way
            jobs.delete()
            queue.launch(Learning(study=study), first=True)


def learn(claim: Claim[Any]) -> None:
    study = claim.job.study
    bring_up_to_date(study)
    has_queue = study.pools.exclude(features="").exists() and study.status != Study.Status.CLOSED
    if has_queue or isinstance(claim.job, Preparing):
        copy_soon(study, has_changed=True)
    with claim.finishing():
        if study.pools.exclude(learnt=F("changes")).exists():
            claim.add([])


def bring_up_to_date(study: Study) -> None:
    """Learn, then close the study or open it again, as its targets demand."""
    catch_up(study)
    with slots.locked(study):
        study.refresh_from_db()
        now = standings(study)
        if any(one.pool.is_stale for one in now):
            return
        if not all(one.is_over for one in now):
            reopen(study)
        elif study.status == Study.Status.OPEN and not awaits_its_raters(study):
            end(study, "The targets are met." if all(one.is_met for one in now) else EXHAUSTED)
    catch_up(study)


def awaits_its_raters(study: Study) -> bool:
    """An admin who labels alone may yet correct a page, and a crowd's first may be joined."""
    raters = list(study.raters.filter(pk__in=study.answers().values("rater"))[:2])
    return len(raters) == 1 and (study.quota > 1 or raters[0].is_admin)


def end(study: Study, why: str) -> None:
    study.log(why)
    lifecycle.close_study(study, wait=True)
    study.options[ENDED], study.closed_early = True, False
    study.save(update_fields=["options", "closed_early"])


def reopen(study: Study) -> None:
    """Only a study that closed itself, and not where that could spend money."""
    if study.options.get(ENDED) and not (study.recruiting in PLATFORMS or Listing.published(study)):
        study.log("The targets need more answers again.")
        lifecycle.open_study(study)


def forget_ending(study: Study) -> None:
    with slots.locked(study):
        study.refresh_from_db(fields=["options"])
        if study.options.pop(ENDED, None):
            study.save(update_fields=["options"])


def set_targets(
    study: Study, precision: float | None, recall: float | None, author: str = ""
) -> None:
    """None leaves a target as it is."""
    if not takes_pools(study):
        raise UserError(f"“{study}” has no targets; only a clean-up of a whole pool does.")
    given = {"precision": precision, "recall": recall}
    with slots.locked(study):
        study.refresh_from_db(fields=["options"])
        options = study.options | {name: one for name, one in given.items() if one is not None}
        check_targets(precision := options["precision"], recall := options["recall"])
        if options != study.options:
            study.options = options
            study.save(update_fields=["options"])
            study.log(f"Set the targets to precision {precision} and recall {recall}.", author)
            learn_soon(study)


def warm_up(job: Job) -> None:
    import evaluation.stats.learning.step  # noqa: F401


LEARNING: Stage[Any] = Stage("Learning", learn)
register(Learning, lambda job: [LEARNING], warm_up)
