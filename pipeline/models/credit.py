from django.db import models

from pipeline.sources.entries import CREDIT_COLUMNS


class Credited(models.Model):
    """Where a photo came from, whose it is, and on what terms it may be used."""

    url = models.TextField(blank=True)
    page = models.TextField(blank=True)
    author = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    licence_url = models.TextField(blank=True)
    attribution = models.TextField(blank=True, help_text="The line that its author asks for.")

    class Meta:
        abstract = True

    @property
    def credit(self) -> dict[str, str]:
        return {column: getattr(self, column) for column in CREDIT_COLUMNS}
