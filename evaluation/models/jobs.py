"""Work on studies that takes too long for a request."""

from django.db import models
from django.urls import reverse

from evaluation.models.studies import Study
from pipeline.models import FileJob, Job
from pipeline.models.file_jobs import ReadsText


class VoteImport(FileJob, ReadsText):
    """Makes a study of an uploaded table of votes."""

    name = models.CharField(max_length=200, help_text="Of the study.")
    file_name = models.TextField()
    author = models.CharField(max_length=150, blank=True)
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Importing {self.file_name} as “{self.name}”"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:vote-import", args=[self.pk])


class StudyCreation(Job):
    """Makes a draft from runs or pools."""

    name = models.CharField(max_length=200, help_text="Of the study.")
    study_kind = models.CharField(max_length=20)
    options = models.JSONField(help_text="See `evaluation.studies.options.Options`.")
    author = models.CharField(max_length=150, blank=True)
    notes = models.JSONField(default=list, blank=True, help_text="What its user should know.")
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Making “{self.name}”"

    def get_absolute_url(self) -> str:
        return self.study.get_absolute_url() if self.study else reverse("evaluation:studies")


class Rehearsal(Job):
    """Has simulated raters fill a copy of a study."""

    original = models.ForeignKey(Study, models.CASCADE, related_name="rehearsals")
    lead = models.PositiveSmallIntegerField(default=0, help_text="Of the first method, in points.")
    seed = models.PositiveBigIntegerField(default=0)
    truth = models.JSONField(null=True, blank=True, help_text="A table for raters to go by.")
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Rehearsing “{self.original}”"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:rehearsal", args=[self.pk])


class Copying(Job):
    """Makes the copies of a study's photos that raters are sent."""

    CHUNKS_AHEAD = 100  # the first raters may be on their way

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Making display copies for “{self.study}”"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:study", args=[self.study_id])


class Download(FileJob):
    """Writes one of a study's exports to a working file, which is kept for a day."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="downloads")
    name = models.CharField(max_length=100)
    format = models.CharField(max_length=10)
    everyone = models.BooleanField(default=False, help_text="Excluded raters count too.")
    shares = models.CharField(max_length=40, blank=True, help_text="Of a dataset's splits, if any.")
    seed = models.PositiveIntegerField(default=0)
    notices = models.JSONField(default=list, blank=True, help_text="What its user should know.")

    def __str__(self) -> str:
        split = f", split {self.shares} with seed {self.seed}" if self.shares else ""
        return f"{self.name}.{self.format} of “{self.study}”{split}"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:download", args=[self.pk])
