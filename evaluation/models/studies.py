"""A study, its settings and its log."""

import secrets
from collections import Counter
from datetime import datetime
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from evaluation.models.material import Item
from evaluation.models.raters import VOID, Assignment, Rater, Recruiting, new_token
from pipeline.views.links import for_raters

DEFAULT_KIND = "rating"
MOST_RATERS = 100_000
# Lookups on an assignment: for an answer that may be used, and for one that counts by default.
USABLE = {"submitted__isnull": False, "after_close": False, "is_check": False}
COUNTING = {**USABLE, "holding": True}


def new_completion_code() -> str:
    """A code that survives being read aloud or retyped: no 0, O, 1 or I."""
    return "".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))


def between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Flag(models.TextChoices):
    """A doubt about a rater. It excludes them only if it is among the study's rules."""

    SPEEDER = "speeder", "Speeder"
    UNIFORM = "all-or-nothing", "All-or-nothing answers"
    MONOTONOUS = "same-answer", "Always the same answer"
    INATTENTIVE = "failed-checks", "Failed instruction checks"
    INACCURATE = "known-answers", "Missed known answers"
    UNPRACTISED = "failed-practice", "Failed the practice twice"


class WholeStudies(models.Manager["Study"]):
    def get_queryset(self) -> "models.QuerySet[Study]":
        return super().get_queryset().exclude(status=Study.Status.PARTIAL)


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"
        PARTIAL = "partial"  # being made or deleted

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=20, default=DEFAULT_KIND)
    options = models.JSONField(default=dict, blank=True)  # the kind's own settings
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    code = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    imported = models.BooleanField(default=False)  # its votes were collected elsewhere
    simulated = models.BooleanField(default=False)  # a rehearsal: no person can join it
    # The id of the job that is making it, if any. No foreign key, since it must outlast the job.
    maker = models.BigIntegerField(null=True, blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    opened = models.DateTimeField(null=True, blank=True)
    paused = models.DateTimeField(null=True, blank=True)  # since when its raters have had to wait
    closed = models.DateTimeField(null=True, blank=True)
    closed_early = models.BooleanField(default=False)  # with pages still to come
    extensions = models.PositiveIntegerField(default=0)  # times it went beyond its plan
    next_quota = models.PositiveIntegerField(null=True, blank=True)  # for when it is reopened

    quota = models.PositiveIntegerField(default=20, validators=between(1, MOST_RATERS))
    pages_per_rater = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, 10_000)
    )
    lease_minutes = models.FloatField(default=20, validators=between(0.01, 7 * 24 * 60))

    recruiting = models.CharField(max_length=12, choices=Recruiting, default=Recruiting.OPEN)
    completion_code = models.CharField(max_length=64, default=new_completion_code)
    completion_url = models.URLField(max_length=500, blank=True)

    language = models.CharField(max_length=10, default="en")
    wording = models.JSONField(default=dict, blank=True)  # the texts that an admin has reworded
    # A default consent or instruction is stored in English, and translated as it is shown.
    consent = models.TextField(max_length=20_000, blank=True)
    instructions = models.TextField(max_length=5_000, blank=True)
    practice = models.BooleanField(default=False)
    instruction_checks = models.BooleanField(default=False)
    check_pages = models.BooleanField(default=False)  # an image against its degraded copy
    least_seconds = models.FloatField(default=0.2, validators=between(0, 600))  # for each photo
    rules = models.JSONField(default=list, blank=True)  # the flags that exclude a rater

    objects = WholeStudies()
    every = models.Manager["Study"]()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("evaluation:study", args=[self.pk])

    @property
    def link(self) -> str:
        """The address that raters open."""
        return for_raters(reverse("evaluation:join", args=[self.code]))

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def items(self) -> models.QuerySet[Item]:
        return Item.objects.filter(category__study=self)

    def log(self, text: str, author: str = "", rater: Rater | None = None) -> None:
        """Add a line to the log. One about a rater goes when they are erased."""
        self.events.create(text=text, author=author, rater=rater)

    def submissions(self) -> models.QuerySet[Assignment]:
        """Every page that was sent. All of them are kept and paid for."""
        return self.assignments.filter(submitted__isnull=False)

    def answers(self, *, everyone: bool = False) -> models.QuerySet[Assignment]:
        """The submitted assignments that count; with `everyone`, all that may be used."""
        if everyone:
            return self.assignments.filter(**USABLE).exclude(rater__submission_status__in=VOID)
        return self.assignments.filter(**COUNTING)

    def replaced_raters(self) -> models.QuerySet[Rater]:
        """Paid raters who stopped midway, and whose answers gave way for a replacement's."""
        loose = self.answers(everyone=True).filter(holding=False)
        return self.raters.filter(pk__in=loose.values("rater"), excluded=False)

    def now(self) -> datetime:
        """The time by which leases run, which stands still in a pause."""
        return self.paused or timezone.now()

    def pages_in_hand(self) -> models.QuerySet[Assignment]:
        """Those whose lease runs. A closed study has some only while it waits for them."""
        leased = self.assignments.filter(expires__gte=self.now())
        return leased.filter(claimed__lte=self.closed) if self.closed else leased

    def pages_planned(self) -> int:
        return self.tasks.aggregate(pages=models.Sum("quota"))["pages"] or 0

    def is_full(self) -> bool:
        """Whether every page has its quota. Spare answers to one make up for no other."""
        answered = Counter(dict(self.answers().values_list("task").annotate(models.Count("pk"))))
        return all(answered[task] >= quota for task, quota in self.tasks.values_list("pk", "quota"))

    def median_seconds(self) -> float | None:
        """What a page takes."""
        times: Any = self.answers().exclude(seconds=None).order_by("seconds")
        if not (count := times.count()):
            return None
        middle = times.values_list("seconds", flat=True)[(count - 1) // 2 : count // 2 + 1]
        return sum(middle) / len(middle)

    @property
    def is_closing(self) -> bool:
        return self.status == self.Status.CLOSED and self.pages_in_hand().exists()

    @property
    def is_running(self) -> bool:
        return self.status in (self.Status.OPEN, self.Status.PAUSED)


class Event(models.Model):
    """A line in a study's log: what was changed, when and by whom."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    rater = models.ForeignKey(Rater, models.CASCADE, null=True, blank=True, related_name="+")
    time = models.DateTimeField(auto_now_add=True)
    author = models.CharField(max_length=150, blank=True)
    text = models.TextField()

    class Meta:
        ordering = ["pk"]
