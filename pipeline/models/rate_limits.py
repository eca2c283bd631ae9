from django.db import models


class Lane(models.Model):
    """One of the requests that a site allows at once. Lane 0 holds back all of them."""

    site = models.CharField(max_length=200)
    number = models.PositiveSmallIntegerField()
    free_at = models.FloatField(default=0, help_text="In seconds since 1970.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "number"], name="one_lane_each")]
