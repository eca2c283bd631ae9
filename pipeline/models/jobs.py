import re
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db import models
from django.utils import timezone

LONG_WAIT = timedelta(seconds=10)
ADVISES_RETRY = re.compile(r"\b(retry|try (it )?again)\b", re.IGNORECASE)


class Job(models.Model):
    """Work that workers do in stages. Each subclass is registered with its stages."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.WAITING, Status.RUNNING)
    HALTED = (Status.FAILED, Status.CANCELLED)
    CHUNKS_AHEAD = 0  # so many of a stage's chunks overtake the work that is waiting

    kind = models.CharField(max_length=100, editable=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    error = models.TextField(blank=True)
    stage_times = models.JSONField(default=list, blank=True, help_text="Set when the job is done.")
    alone = models.BooleanField(default=False, help_text="No other job works while it does.")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.kind = self.kind or self._meta.label_lower
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def needs_change(self) -> bool:
        """Whether it would fail alike if retried. A failure that can pass says to try again."""
        return bool(self.error) and not ADVISES_RETRY.search(self.error)

    @property
    def is_kept_waiting(self) -> bool:
        return self.status == self.Status.WAITING and timezone.now() - self.created > LONG_WAIT

    @property
    def postponed_chunk(self) -> "Chunk | None":
        """Of its chunks that somebody asked to wait until a time, the one that goes on first."""
        postponed = self.chunks.filter(not_before__gt=timezone.now()).defer("items")
        postponed = postponed.exclude(asked_by="")
        return postponed.order_by("not_before").first() if self.is_active else None

    def specific(self) -> "Job":
        """This job as an instance of its own subclass."""
        return apps.get_model(self.kind)._base_manager.get(pk=self.pk)


class Chunk(models.Model):
    """One worker's part of a stage. Chunks are deleted when their job is done."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    stage = models.PositiveSmallIntegerField()
    planning = models.BooleanField(default=False, help_text="It divides its stage into chunks.")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    claim = models.CharField(max_length=64, blank=True, help_text="The queue ticket that holds it.")
    heartbeat = models.DateTimeField(null=True, blank=True)
    due = models.DateTimeField(null=True, blank=True, help_text="Past this, its worker has hung.")
    not_before = models.DateTimeField(null=True, blank=True, help_text="It is postponed until.")
    asked_by = models.TextField(blank=True, help_text="Who asked for it to be postponed.")
    crashes = models.PositiveSmallIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    progress = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)
    items = models.JSONField(default=list, blank=True)
    output = models.BinaryField(default=b"")
