from django.db import models
from django.urls import reverse

from pipeline.models.jobs import Job


class SearchJob(Job):
    """Work on the pools that a search covers."""

    # No foreign key: a job whose category has gone stays, to say so.
    category_id = models.BigIntegerField(null=True, blank=True, help_text="Blank for every pool.")
    version = models.CharField(max_length=64, help_text="Of deep's model, which makes glances.")
    title = models.TextField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Looking(SearchJob):
    """Looks at photos, so that they can be searched."""

    glance_only = models.BooleanField(default=False, help_text="Enough for “more like this”.")
    image_id = models.BigIntegerField(null=True, blank=True, help_text="Also, if in no pool.")
    page = models.TextField(blank=True, help_text="The search that asked for it.")

    def get_absolute_url(self) -> str:
        return self.page or reverse("pipeline:find", query={"category": self.category_id or ""})


class Saving(SearchJob):
    """Makes a new category from the matches of each of some searches."""

    wanted = models.JSONField(help_text="The fields of each `Wanted`.")
    looks_first = models.BooleanField(default=False)
    outcomes = models.JSONField(default=list, blank=True, help_text="Each `Outcome` so far.")

    def get_absolute_url(self) -> str:
        return reverse("pipeline:saving", args=[self.pk])
