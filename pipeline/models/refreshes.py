from django.urls import reverse

from pipeline.models.jobs import Job


class Refresh(Job):
    """Looks again at stored images. An upgrade that decodes some differently launches it."""

    def __str__(self) -> str:
        return "Updating stored photos"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:home")
