from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import models

if TYPE_CHECKING:
    from pipeline.jobs.stages import Stage


class Job(models.Model):
    """Work that workers do in stages. A subclass says which; `pipeline.jobs.stages` moves it on."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.WAITING, Status.RUNNING)
    HALTED = (Status.FAILED, Status.CANCELLED)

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

    def stages(self) -> Sequence["Stage"]:
        raise NotImplementedError

    def warm_up(self) -> None:
        """Load heavy libraries once in the worker, before it forks for each chunk."""

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    def specific(self) -> Any:
        """This job as an instance of its own subclass."""
        return apps.get_model(self.kind).objects.get(pk=self.pk)

    def outputs(self, stage_name: str) -> Iterator[bytes]:
        """What an earlier stage's chunks returned, in the order they were planned."""
        stage = [stage.name for stage in self.stages()].index(stage_name)
        chunks = self.chunks.filter(stage=stage, planning=False).order_by("id")
        for pk in list(chunks.values_list("pk", flat=True)):
            yield bytes(Chunk.objects.values_list("output", flat=True).get(pk=pk))


class Chunk(models.Model):
    """One worker's share of a stage. Chunks are deleted when their job is done."""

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
    crashes = models.PositiveSmallIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    progress = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)
    items = models.JSONField(default=list, blank=True)
    output = models.BinaryField(default=b"")
