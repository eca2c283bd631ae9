"""What an open link remembers of its latest joins, to make joining in bulk costly."""

from django.db import models

from evaluation.models.studies import Study


class Join(models.Model):
    """It names no rater, and counts for an hour."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="joins")
    time = models.DateTimeField(db_index=True)
    # One of a few thousand groups, each of a million addresses. None is the site's own network.
    group = models.PositiveSmallIntegerField(null=True, blank=True)
    puzzle = models.CharField(max_length=32, null=True, blank=True, unique=True)  # its seed, if any
