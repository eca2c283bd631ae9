from django.db import models
from django.urls import reverse

from pipeline.models.file_jobs import FileJob, ReadsText
from pipeline.models.runs import Run


class PicksUpload(FileJob, ReadsText):
    """The making of runs from a file of picks that a browser sent."""

    file_name = models.TextField()
    sha256 = models.CharField(max_length=64, help_text="Of the file.")
    picks = models.PositiveIntegerField(help_text="How many at the top of each list.")
    category_ids = models.JSONField(default=dict, blank=True, help_text="By name, at launch.")
    runs = models.ManyToManyField(Run, blank=True, related_name="+")
    summary = models.JSONField(default=list, blank=True, help_text="A sentence for each method.")

    def __str__(self) -> str:
        return f"Picks from {self.file_name}"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:picks-upload", args=[self.pk])
