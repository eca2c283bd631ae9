"""The people who take part, and their answers. No address of theirs is stored."""

import secrets

from django.db import models
from django.db.models import Q
from django.urls import reverse

from evaluation.models.material import Task
from pipeline.views.links import for_raters


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Recruiting(models.TextChoices):
    OPEN = "open", "Anyone with the link"
    INVITATION = "invitation", "Personal invitation"
    PROLIFIC = "prolific", "Prolific"
    CONNECT = "connect", "CloudResearch Connect"


PLATFORMS = (Recruiting.PROLIFIC, Recruiting.CONNECT)  # whose raters are paid by the place
ADMIN = "admin"  # in place of a way of recruiting: an admin who labels for themselves


class Submitted(models.TextChoices):
    """What has become of a rater's submission, in Prolific's words."""

    RESERVED = "RESERVED"
    ACTIVE = "ACTIVE"
    AWAITING_REVIEW = "AWAITING REVIEW"
    APPROVED = "APPROVED"
    PARTIALLY_APPROVED = "PARTIALLY APPROVED"
    TIMED_OUT = "TIMED-OUT", "Timed out"
    RETURNED = "RETURNED"
    REJECTED = "REJECTED"
    SCREENED_OUT = "SCREENED OUT"


# Work that its rater took back, or that was refused pay, may not be used.
VOID = (Submitted.RETURNED, Submitted.REJECTED)


def new_pseudonym() -> str:
    return f"rater-{secrets.token_hex(5)}"


class Rater(models.Model):
    study = models.ForeignKey("Study", models.CASCADE, related_name="raters")
    pseudonym = models.CharField(max_length=200, default=new_pseudonym)  # the name in exports
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    recruited = models.CharField(
        max_length=12, choices=[*Recruiting.choices, (ADMIN, "Admin")], default=Recruiting.OPEN
    )
    # The platform's id or the invited name. Of the exports, only the payment list has it.
    participant = models.CharField(max_length=200, blank=True)
    consented = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)  # once set, it stays
    # Their share of the work, where that is fixed: by a paid place, or by the study's close.
    pages_due = models.PositiveIntegerField(null=True, blank=True)
    # Tasks set aside for them, by id and in order: a paid place, or a volunteer's next few.
    # Those not yet handed out hold a slot each.
    place = models.JSONField(null=True, blank=True)
    submission = models.CharField(max_length=200, blank=True)  # its id on their platform
    submission_status = models.CharField(max_length=30, choices=Submitted, blank=True)
    approved_by_admin = models.BooleanField(default=False)  # so they are to be paid on Prolific
    bonus = models.PositiveIntegerField(default=0)  # in all, in cents
    # The part of that which stands for the reward of a finisher whom Prolific timed out.
    missed_reward = models.PositiveIntegerField(default=0)
    bonus_paid = models.PositiveIntegerField(default=0)
    practice_attempts = models.PositiveSmallIntegerField(default=0)
    practice_passed = models.BooleanField(null=True, blank=True)  # None until it is over
    excluded = models.BooleanField(default=False)
    reason = models.TextField(blank=True)  # for the latest exclusion or restoration
    reviewed = models.BooleanField(default=False)  # an admin decided, so the rules do not

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_rater_per_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "recruited", "participant"],
                condition=~Q(participant=""),
                name="one_rater_per_id",
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("evaluation:rater", args=[self.token])

    @property
    def is_from_platform(self) -> bool:
        return self.recruited in PLATFORMS

    @property
    def is_admin(self) -> bool:
        return self.recruited == ADMIN

    @property
    def counts(self) -> bool:
        return not self.excluded and self.submission_status not in VOID

    @property
    def may_work(self) -> bool:
        return self.counts and self.submission_status != Submitted.TIMED_OUT

    def task_ids(self) -> list[int]:
        return list(self.assignments.values_list("task", flat=True))

    @property
    def link(self) -> str:
        """The rater's own address, which is all that they need to resume."""
        return for_raters(self.get_absolute_url())


class Assignment(models.Model):
    """A task given to a rater, and then the whole of their answer.

    `answer[i]` is about the item whose id is `order[i]`, shown at position `i + 1`. The study's
    kind says what it may hold. In every kind, None is a photo that the rater never saw.
    """

    study = models.ForeignKey("Study", models.CASCADE, related_name="assignments")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments")
    number = models.PositiveIntegerField()  # the rater's first page is 1
    total = models.PositiveIntegerField(null=True, blank=True)  # pages they can expect in all
    order = models.JSONField()
    asked = models.CharField(max_length=20, blank=True)  # the instruction check's word, if any
    unserved = models.JSONField(null=True, blank=True)  # positions whose photo could not be sent

    # When its timer started. One that is handed out during a pause has none until it is shown.
    claimed = models.DateTimeField(null=True, blank=True)
    waited = models.FloatField(default=0, db_default=0)  # seconds for which the study stood still
    # The lease's end, while it runs. Cleared once it is answered or seen to have lapsed.
    expires = models.DateTimeField(null=True, blank=True)
    holding = models.BooleanField(default=True)  # it takes one of the task's slots, so it counts

    submitted = models.DateTimeField(null=True, blank=True)
    answer = models.JSONField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)
    late = models.BooleanField(default=False)  # its lease lapsed while the study was running
    after_close = models.BooleanField(default=False, db_default=False)  # so it does not count
    hasty = models.BooleanField(default=False)
    uniform = models.BooleanField(default=False)  # an answer that takes no looking
    habit = models.CharField(max_length=10, blank=True, default="", db_default="")  # "left", "3"
    is_check = models.BooleanField(default=False, db_default=False)  # it only tests the rater
    attentive = models.BooleanField(null=True, blank=True)  # passed the instruction check

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "task"], name="nobody_gets_a_task_twice"),
            models.UniqueConstraint(fields=["rater", "number"], name="one_assignment_per_page"),
        ]
        indexes = [
            models.Index(
                fields=["study", "expires"], condition=Q(expires__isnull=False), name="leases"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("evaluation:page", args=[self.rater.token, self.number])
