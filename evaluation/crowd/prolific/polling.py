"""The job that follows a listing. It asks Prolific, so the site needs no inbound hook."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from evaluation.crowd.prolific import api, bonuses, recruitment, submissions
from evaluation.models import Listing, Polling, Rater, Study, Submitted
from pipeline.errors import UserError
from pipeline.jobs import execution, queue
from pipeline.jobs.stages import Claim, Postponed, Stage, register
from pipeline.models import Chunk, Job
from pipeline.views.links import is_lost
from pipeline.wording import counted

BUSY, QUIET = timedelta(seconds=15), timedelta(minutes=2)
PUBLISHING = timedelta(minutes=5)  # a confirmed draft is followed for so long

STEPS = (recruitment.top_up, recruitment.steer, bonuses.resolve, bonuses.pay, bonuses.price)


def wake(listing: Listing) -> None:
    """Poll now, and from now on."""
    with transaction.atomic():
        recruitment.note(listing, woken=timezone.now())
        job = queue.launch_once(Polling(listing=listing), listing.pollings.all())
        job.chunks.filter(status=Chunk.Status.WAITING).update(not_before=None)
    transaction.on_commit(partial(queue.recover, [job.pk]))


def poll_soon(study: Study) -> None:
    if listing := Listing.published(study):
        wake(listing)


def is_followed(listing: Listing) -> bool:
    return listing.pollings.filter(status__in=Job.ACTIVE).exists()


def follow(study: Study) -> None:
    """Pass a change on at once, since no worker may be running. If that fails, polling does it."""
    if listing := Listing.published(study):
        transaction.on_commit(partial(steer_now, listing))


def steer_now(listing: Listing) -> None:
    with noting_problems(listing):
        recruitment.read(listing)
        recruitment.steer(listing)
    wake(listing)


def rest_lost_listings() -> list[Listing]:
    """Stop Prolific from sending people to a closed tunnel. Gives those that it did not stop."""
    active = Listing.objects.filter(status=Listing.Status.ACTIVE)
    lost = [listing for listing in active if is_lost(listing.link)]
    for listing in lost:
        steer_now(listing)
    return [listing for listing in lost if listing.status == Listing.Status.ACTIVE]


@contextmanager
def noting_problems(listing: Listing) -> Iterator[None]:
    try:
        yield
    except api.ProlificError as error:
        recruitment.note(listing, problem=str(error))


def poll(listing: Listing) -> timedelta | None:
    """Do all that is due, and say when to poll next. None if nothing more can happen."""
    recruitment.read(listing)
    if listing.is_draft:
        is_expected = listing.confirmed and timezone.now() - listing.confirmed < PUBLISHING
        return BUSY if is_expected else None
    statuses = {row["status"] for row in submissions.refresh(listing)}
    recruitment.note(listing, problem="")
    # Each on its own, so that an empty balance or one odd submission holds up nobody's pay.
    for rater in submissions.due_approval(listing):
        with noting_problems(listing):
            submissions.approve(rater)
    for step in STEPS:
        with noting_problems(listing):
            step(listing)
    if listing.status == Listing.Status.ACTIVE or statuses & set(submissions.UNDER_WAY):
        return BUSY
    is_over = (
        listing.status == Listing.Status.COMPLETED and Submitted.AWAITING_REVIEW not in statuses
    )
    is_unsure = listing.problem or listing.batches.filter(agreed=True).exists()
    return None if is_over and not is_unsure else QUIET


def work(claim: Claim[Polling]) -> None:
    listing, began = claim.job.listing, timezone.now()
    wait: timedelta | None = BUSY
    with noting_problems(listing):
        wait = poll(listing)
    with claim.holding():  # one transaction, so that no `wake` falls between its steps
        if Listing.objects.select_for_update().filter(pk=listing.pk, woken__gt=began).exists():
            wait = timedelta()  # this poll may have missed what it was woken for
        if wait is None:
            with claim.finishing():
                return
        execution.postpone(claim, later := Postponed("Prolific", timezone.now() + wait))
    raise later


def require_settled(study: Study, rater: Rater | None = None) -> None:
    """Deleting a study, or erasing one rater, would lose the record of who is to be paid."""
    if not (api.is_connected() and (listing := Listing.published(study))):
        return
    try:
        recruitment.read(listing)
        submissions.refresh(listing)
    except api.Refused as error:
        if error.status != 404:  # or else it is not this token's, and nothing can be paid
            raise
        return
    if not rater and listing.status in (Listing.Status.ACTIVE, Listing.Status.PAUSED):
        raise UserError(f"“{study}” has not stopped on Prolific yet; see its Pay page.")
    unpaid = submissions.unapproved(study) | bonuses.unpaid(study)
    if count := (unpaid.filter(pk=rater.pk) if rater else unpaid).count():
        raise UserError(f"Pay the {counted(count, 'rater')} with a reward or bonus due first.")


STAGES = [Stage("Following Prolific", work)]
register(Polling, lambda job: STAGES, is_online=lambda job: True)
