import hashlib
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pipeline.models.jobs import Job

if TYPE_CHECKING:
    from pipeline.vision.composition.model import CompositionModel

SHIPPED = Path(__file__).parents[1] / "vision" / "composition.npz"


def photo_name(sha256: str) -> str:
    """What a model's file calls a photo that it was fitted on."""
    return sha256[:16]


class CompositionVersion(models.Model):
    """A fitted composition model. Versions never change, so a run can always name its own."""

    class Origin(models.TextChoices):
        SHIPPED = "shipped", "Shipped with Iconic"
        TABLE = "table", "A table of boxes"
        BOXES = "boxes", "This site’s boxes"

    digest = models.CharField(max_length=12, unique=True, editable=False)
    arrays = models.BinaryField(help_text="A NumPy archive, without pickles.")
    origin = models.CharField(max_length=8, choices=Origin)
    created = models.DateTimeField(auto_now_add=True)
    chosen = models.DateTimeField(null=True, blank=True, help_text="Runs use the last chosen.")

    def __str__(self) -> str:
        return f"Version {self.pk}"

    @classmethod
    def of(cls, arrays: bytes, origin: Origin) -> "CompositionVersion":
        """The version that holds these arrays, added if it is new."""
        digest = hashlib.sha256(arrays).hexdigest()[:12]
        return cls.objects.get_or_create({"arrays": arrays, "origin": origin}, digest=digest)[0]

    @classmethod
    def shipped(cls) -> "CompositionVersion":
        return cls.of(SHIPPED.read_bytes(), cls.Origin.SHIPPED)

    @classmethod
    def current(cls) -> "CompositionVersion":
        """The version that new runs use."""
        chosen = cls.objects.exclude(chosen=None).order_by("chosen").last()
        return chosen or cls.shipped()

    @property
    def label(self) -> str:
        """What a run records as its version."""
        return f"composition {self.pk} ({self.digest})"

    def choose(self) -> None:
        self.chosen = timezone.now()
        self.save(update_fields=["chosen"])

    @cached_property
    def fitted_on(self) -> set[str]:
        return set(np.load(BytesIO(self.arrays))["fitted_on"].tolist())

    @cached_property
    def model(self) -> "CompositionModel":
        from pipeline.vision.composition.model import CompositionModel  # needs Numba and OpenCV

        return CompositionModel.from_bytes(bytes(self.arrays))


class Retraining(Job):
    """Fits a version to people's boxes, and compares it with the one that runs were using."""

    baseline = models.ForeignKey(CompositionVersion, models.PROTECT, related_name="+")
    version = models.ForeignKey(
        CompositionVersion, models.PROTECT, null=True, blank=True, related_name="retrainings"
    )
    training = models.JSONField(default=list, help_text="Image id, object and sky, as at launch.")
    testing = models.JSONField(default=list, help_text="Likewise; neither was fitted on these.")
    comparison = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return "Retraining the composition model"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:retraining", args=[self.pk])
