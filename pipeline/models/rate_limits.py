from django.db import models


class RequestSlot(models.Model):
    """One of the concurrent requests that a site allows. They are numbered from 1."""

    # The row with this number is no request's: it holds the end of a pause in all of them.
    PAUSE = 0

    site = models.CharField(max_length=200)
    number = models.PositiveSmallIntegerField()
    free_at = models.FloatField(default=0, help_text="In seconds since 1970.")
    pauses = models.PositiveIntegerField(default=0, help_text="Since the site last answered.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["site", "number"], name="one_request_slot_per_number")
        ]
