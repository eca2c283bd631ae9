from django.db import models
from django.urls import reverse

from pipeline.models.file_jobs import FileJob
from pipeline.models.photos import Image


class Box(models.Model):
    """A rectangle that people put on an image, in fractions of the upright picture."""

    class Subject(models.TextChoices):
        OBJECT = "object"
        SKY = "sky"

    class Origin(models.TextChoices):
        DRAWN = "drawn"
        IMPORTED = "imported"

    image = models.ForeignKey(Image, models.CASCADE, related_name="boxes")
    subject = models.CharField(max_length=8, choices=Subject, default=Subject.OBJECT)
    origin = models.CharField(max_length=8, choices=Origin)
    x0 = models.FloatField()
    y0 = models.FloatField()
    x1 = models.FloatField()
    y1 = models.FloatField()

    class Meta:
        verbose_name_plural = "boxes"
        constraints = [models.UniqueConstraint(fields=["image", "subject"], name="one_box_each")]

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1


class BoxImport(FileJob):
    """The storing of a file of boxes that a browser sent."""

    file_name = models.TextField()
    sha256 = models.CharField(max_length=64, help_text="Of the file.")
    subject = models.CharField(
        max_length=8, choices=Box.Subject, help_text="Where the file does not say."
    )
    summary = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Boxes from {self.file_name}"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:box-import", args=[self.pk])
