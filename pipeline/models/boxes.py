from django.db import models
from django.urls import reverse
from django.utils import timezone

from pipeline.models.file_jobs import FileJob, ReadsText
from pipeline.models.photos import Category, Image


class Box(models.Model):
    """Where people say that something is in an image, in fractions of the upright picture.

    Without edges, they say that it is not there. No box overwrites one from elsewhere:
    `pipeline.boxes.precedence` decides which counts.
    """

    class Subject(models.TextChoices):
        OBJECT = "object"
        SKY = "sky"

    class Origin(models.TextChoices):
        IMPORTED = "imported"
        DRAWN = "drawn", "Drawn by raters"
        LONE = "lone", "Drawn by one rater"  # in a study that closed before the others came
        DECIDED = "decided", "Decided by an admin"

    image = models.ForeignKey(Image, models.CASCADE, related_name="boxes")
    subject = models.CharField(max_length=8, choices=Subject, default=Subject.OBJECT)
    category = models.ForeignKey(
        Category, models.SET_NULL, null=True, blank=True, related_name="boxes"
    )
    label = models.TextField(
        blank=True, help_text="The `name_key` of what is in it, for when it has no category."
    )
    origin = models.CharField(max_length=8, choices=Origin)
    box_import = models.ForeignKey(
        "BoxImport", models.CASCADE, null=True, blank=True, related_name="boxes"
    )
    study_name = models.TextField(
        blank=True, db_default="", help_text="The box outlasts its study."
    )
    dated = models.DateTimeField(
        default=timezone.now, help_text="When it was imported or decided, or its study was made."
    )
    x0 = models.FloatField(null=True, blank=True)
    y0 = models.FloatField(null=True, blank=True)
    x1 = models.FloatField(null=True, blank=True)
    y1 = models.FloatField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "boxes"

    @property
    def box(self) -> tuple[float, ...]:
        """Empty if there is nothing to box."""
        return tuple(edge for edge in (self.x0, self.y0, self.x1, self.y1) if edge is not None)

    @property
    def title(self) -> str:
        if self.subject == self.Subject.SKY:
            return "Sky"
        return str(self.category or self.label or "No label")


class BoxImport(FileJob, ReadsText):
    """A file of boxes, from a browser or from the command, and what became of it."""

    file_name = models.TextField()
    sha256 = models.CharField(max_length=64, help_text="Of the file.")
    subject = models.CharField(
        max_length=8, choices=Box.Subject, help_text="Where the file does not say."
    )
    labels = models.TextField(blank=True, help_text="Lines of LABEL=CATEGORY.")
    summary = models.TextField(blank=True)
    undone = models.BooleanField(default=False, help_text="Its boxes are kept, but do not count.")

    def __str__(self) -> str:
        return f"Boxes from {self.file_name}"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:box-import", args=[self.pk])
