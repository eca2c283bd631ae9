from django.db import models

from pipeline.models.photos import Photo

SHORTLIST = "shortlist"  # its name among methods
LONGEST_SHORTLIST = 100


class Decision(models.Model):
    """An editor has kept a photo on its category's shortlist, or vetoed it.

    A veto leaves the other fields alone, so that taking it back puts the photo where it was.
    """

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="decision")
    place = models.PositiveIntegerField(help_text="On the shortlist, from 0.")
    is_kept = models.BooleanField(default=False)
    vetoed = models.DateTimeField(null=True, blank=True)
