"""How a published listing stands, and what waits for an admin. It asks Prolific nothing."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Count, F, QuerySet
from django.utils import timezone

from evaluation.crowd.prolific import api, bonuses, polling, recruitment, submissions
from evaluation.models import BonusBatch, Listing, Rater, Submitted
from pipeline.views.links import is_lost

OVERDUE = timedelta(minutes=10)


@dataclass
class Standing:
    listing: Listing

    @cached_property
    def statuses(self) -> Counter[str]:
        raters = submissions.from_prolific(self.listing.study)
        return Counter(dict(raters.values_list("submission_status").annotate(Count("pk"))))

    @property
    def approved(self) -> int:
        return self.statuses[Submitted.APPROVED] + self.statuses[Submitted.PARTIALLY_APPROVED]

    @property
    def given_up(self) -> int:
        return self.statuses[Submitted.RETURNED] + self.statuses[Submitted.TIMED_OUT]

    @cached_property
    def to_approve(self) -> int:
        """Finishers whom nothing but an admin will approve."""
        waiting = submissions.awaiting_approval(self.listing.study).count()
        return waiting - len(submissions.due_approval(self.listing))

    @cached_property
    def finished_too_late(self) -> QuerySet[Rater]:
        """They did all the work, but Prolific had timed them out, so it has paid them nothing."""
        return self.listing.study.raters.filter(bonus_paid__lt=F("missed_reward"))

    @cached_property
    def shortfall(self) -> int:
        return recruitment.shortfall(self.listing)

    @cached_property
    def priced_bonuses(self) -> list[BonusBatch]:
        return (
            list(self.listing.batches.filter(agreed=False))
            if bonuses.is_priced(self.listing)
            else []
        )

    @property
    def cost_of_bonuses(self) -> int:
        return sum(batch.cost for batch in self.priced_bonuses)

    @property
    def is_paying(self) -> bool:
        return self.listing.batches.filter(agreed=True, sent=None).exists()

    @property
    def is_pricing(self) -> bool:
        return not self.priced_bonuses and bonuses.owed(self.listing).exists()

    @property
    def has_unconfirmed_bonuses(self) -> bool:
        return self.listing.batches.exclude(sent=None).exists()

    @property
    def has_lost_bonuses(self) -> bool:
        return bonuses.lost(self.listing).exists()

    @property
    def has_lost_link(self) -> bool:
        return self.listing.study.is_running and is_lost(self.listing.link)

    @cached_property
    def problem(self) -> str:
        listing, last = self.listing, self.listing.pollings.order_by("pk").last()
        if not api.is_connected():
            return api.NO_TOKEN
        if last and last.status in last.HALTED:
            return f"Polling has stopped. {last.error}"
        heard = max(filter(None, [listing.polled, listing.woken]), default=timezone.now())
        is_silent = polling.is_followed(listing) and timezone.now() - heard > OVERDUE
        return listing.problem or ("No worker has polled it lately." if is_silent else "")

    @property
    def needs_admin(self) -> bool:
        wanted = (self.problem, self.shortfall, self.to_approve, self.finished_too_late)
        return (
            any(wanted) or bool(self.priced_bonuses) or self.has_lost_bonuses or self.has_lost_link
        )
