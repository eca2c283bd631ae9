"""Paying bonuses once. Prolific pays a batch again each time that it is asked to.

So a rater's bonus is a total, and only what it lacks is ever sent. A batch is recorded as paid
before Prolific is asked. If no answer comes, Prolific's own records settle it, never a retry.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.crowd import slots
from evaluation.crowd.prolific import api
from evaluation.crowd.prolific.money import money, plain
from evaluation.crowd.prolific.submissions import from_prolific
from evaluation.models import BonusBatch, Listing, Rater, Study
from pipeline.errors import UserError
from pipeline.storage.bulk import batched
from pipeline.wording import counted

BATCH_SIZE = 200
SETTLING = timedelta(minutes=30)  # Prolific shows a payment “in the following minutes”


class Raise(NamedTuple):
    rater: int
    before: int
    after: int


def raises(batch: BonusBatch) -> list[Raise]:
    return [Raise(*one) for one in batch.raises]


def unpaid(study: Study) -> QuerySet[Rater]:
    return from_prolific(study).exclude(submission_status="").filter(bonus__gt=F("bonus_paid"))


def owed(listing: Listing) -> QuerySet[Rater]:
    """But for those whose last bonus is on its way, which a second one could be mistaken for."""
    pending = [one.rater for batch in listing.batches.filter(agreed=True) for one in raises(batch)]
    return unpaid(listing.study).exclude(pk__in=pending).order_by("pk")


def is_priced(listing: Listing) -> bool:
    """Whether the batches that wait for an admin are just what is owed."""
    waiting = listing.batches.filter(agreed=False)
    priced = sorted(one for batch in waiting for one in raises(batch))
    return priced == list(owed(listing).values_list("pk", "bonus_paid", "bonus"))


def shown_by_prolific(rater: Rater) -> int:
    return round(sum(api.get(f"submissions/{rater.submission}/").get("bonus_payments") or []))


def price(listing: Listing) -> None:
    """Have Prolific price what is owed, which pays nothing."""
    if is_priced(listing):
        return
    listing.batches.filter(agreed=False).delete()
    for rater in owed(listing):  # a bonus may have been paid there, or since a backup was made
        shown = shown_by_prolific(rater)
        Rater.objects.filter(pk=rater.pk, bonus_paid__lt=shown).update(bonus_paid=shown)
    for raters in batched(list(owed(listing)), BATCH_SIZE):
        lines = [f"{one.submission},{plain(one.bonus - one.bonus_paid)}" for one in raters]
        body = {"study_id": listing.prolific_id, "csv_bonuses": "\n".join(lines)}
        reply = api.post("submissions/bonus-payments/", **body)
        listing.batches.create(
            prolific_id=reply["id"],
            raises=[Raise(one.pk, one.bonus_paid, one.bonus) for one in raters],
            cost=round(reply["total_amount"]),
        )


def agree(listing: Listing, batch_ids: Sequence[int], author: str = "") -> None:
    """Have polling pay the batches whose cost an admin has seen."""
    with slots.locked(listing.study):
        batches = listing.batches.filter(pk__in=batch_ids, agreed=False)
        if not (batches and is_priced(listing)):
            raise UserError("Nothing more was paid: those bonuses have been sent, or have changed.")
        cost = money(sum(batch.cost for batch in batches), listing.currency)
        batches.update(agreed=True)
        listing.study.log(f"Agreed to pay {cost} in bonuses.", author)


def pay(listing: Listing) -> None:
    for batch in listing.batches.filter(agreed=True, sent=None):
        is_current = all(shown <= one.before for one, shown in shown_for(batch))
        if not (is_current and record_as_sent(batch)):
            if listing.batches.filter(pk=batch.pk, sent=None).delete()[0]:
                listing.study.log("Some bonuses changed before they were sent; confirm them again.")
            continue
        try:
            api.post(f"bulk-bonus-payments/{batch.prolific_id}/pay/")
        except api.Refused as error:
            take_back(batch, str(error))
            raise
        BonusBatch.objects.filter(pk=batch.pk).delete()


def shown_for(batch: BonusBatch) -> Iterator[tuple[Raise, int]]:
    """What Prolific has paid each of its raters who has not been erased."""
    present = Rater.objects.in_bulk([one.rater for one in raises(batch)])
    for one in raises(batch):
        if one.rater in present:
            yield one, shown_by_prolific(present[one.rater])


def record_as_sent(batch: BonusBatch) -> bool:
    """False if a bonus has changed, or another worker has sent the batch."""
    listing = batch.listing
    with slots.locked(listing.study):
        raters = Rater.objects.filter(pk__in=[one.rater for one in raises(batch)]).order_by("pk")
        if list(raters.values_list("pk", "bonus_paid", "bonus")) != raises(batch):
            return False
        if not listing.batches.filter(pk=batch.pk, sent=None).update(sent=timezone.now()):
            return False
        raters.update(bonus_paid=F("bonus"))
        listing.study.log(f"Sent bonuses to {counted(len(batch.raises), 'rater')}.")
    return True


def take_back(batch: BonusBatch, why: str, author: str = "") -> None:
    """Count a batch that was sent as unpaid, so that it is priced and offered again."""
    study = batch.listing.study
    with slots.locked(study):
        if BonusBatch.objects.filter(pk=batch.pk).delete()[0]:
            for one in raises(batch):
                paid = F("bonus_paid") - (one.after - one.before)
                Rater.objects.filter(pk=one.rater).update(bonus_paid=paid)
            study.log(f"{counted(len(batch.raises), 'bonus', 'es')} went unpaid. {why}", author)


def resolve(listing: Listing) -> None:
    """Look in Prolific's records for the batches whose answer never came."""
    for batch in listing.batches.exclude(sent=None):
        if all(shown >= one.after for one, shown in shown_for(batch)):
            batch.delete()


def lost(listing: Listing) -> QuerySet[BonusBatch]:
    return listing.batches.filter(sent__lt=timezone.now() - SETTLING)


def offer_lost_again(listing: Listing, author: str = "") -> None:
    resolve(listing)
    for batch in lost(listing):
        take_back(batch, "Prolific showed no payment.", author)
