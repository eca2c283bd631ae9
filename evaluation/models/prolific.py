"""A study's twin on Prolific, and its bonuses. The API token is never stored."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from evaluation.models.studies import Study
from pipeline.models import Job


class Exit(models.TextChoices):
    """Why a participant is sent back. Each has a completion code of its own."""

    FINISHED = "finished"
    DECLINED = "declined"
    UNSUITED = "unsuited"
    NO_ROOM = "no-room"


class Listing(models.Model):
    """Amounts are in cents or pence."""

    class Status(models.TextChoices):
        UNPUBLISHED = "UNPUBLISHED", "Draft"
        SCHEDULED = "SCHEDULED"
        PUBLISHING = "PUBLISHING"
        ACTIVE = "ACTIVE", "Recruiting"
        PAUSED = "PAUSED"
        AWAITING_REVIEW = "AWAITING REVIEW", "Awaiting review"
        COMPLETED = "COMPLETED"

    study = models.OneToOneField(Study, models.CASCADE, related_name="listing")
    prolific_id = models.CharField(max_length=64)
    codes = models.JSONField()  # by Exit
    pages = models.PositiveIntegerField()  # what the reward is for
    currency = models.CharField(max_length=10, blank=True)

    # What an admin agreed to
    confirmed = models.DateTimeField(null=True, blank=True)
    approves = models.BooleanField(default=False)  # finishers, as they come
    spare = models.PositiveIntegerField(default=0)  # places to buy unasked, for excluded raters
    spare_used = models.PositiveIntegerField(default=0)

    # What Prolific last said
    status = models.CharField(max_length=30, choices=Status, default=Status.UNPUBLISHED)
    title = models.TextField()
    description = models.TextField()
    devices = models.JSONField(default=list)
    link = models.TextField()
    signed = models.BooleanField(default=False)  # its links are
    reward = models.PositiveIntegerField()
    minutes = models.PositiveIntegerField()
    places = models.PositiveIntegerField()
    polled = models.DateTimeField(null=True, blank=True)
    places_taken = models.PositiveIntegerField(default=0)
    arriving = models.PositiveIntegerField(default=0)  # they have a place there, but none here yet
    returning = models.PositiveIntegerField(default=0)  # they were asked to give theirs back
    unfinished = models.PositiveIntegerField(default=0)  # they submitted there, but not here

    held = models.BooleanField(default=False)  # this site paused it
    woken = models.DateTimeField(null=True, blank=True)  # when a poll was last asked for
    problem = models.TextField(blank=True)  # why the last exchange failed

    def __str__(self) -> str:
        return self.title

    @classmethod
    def published(cls, study: Study) -> "Listing | None":
        return cls.objects.filter(study=study).exclude(status=cls.Status.UNPUBLISHED).first()

    @property
    def address(self) -> str:
        return f"{settings.PROLIFIC_SITE}/researcher/studies/{self.prolific_id}"

    @property
    def was_stopped(self) -> bool:
        """Only buying another place starts it again."""
        return self.status == self.Status.COMPLETED and self.places_taken < self.places

    @property
    def spare_left(self) -> int:
        return self.spare - self.spare_used

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.UNPUBLISHED


class BonusBatch(models.Model):
    """Bonuses that Prolific has priced, and pays each time it is asked to. Gone once paid."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="batches")
    prolific_id = models.CharField(max_length=64)
    # For each rater: their id here, the bonus that they have had, and what that will become.
    raises = models.JSONField()
    cost = models.PositiveBigIntegerField()  # with fees and VAT
    agreed = models.BooleanField(default=False)  # an admin has confirmed the cost
    sent = models.DateTimeField(null=True, blank=True)  # when Prolific was asked to pay

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "bonus batches"


class Polling(Job):
    """Keeps a study and its listing in step, until Prolific has nothing left to do."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="pollings")

    def __str__(self) -> str:
        return f"Following “{self.listing.study}” on Prolific"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:study", args=[self.listing.study_id])
