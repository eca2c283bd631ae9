from django.db import models

from evaluation.models.studies import Study


class SplitRecord(models.Model):
    """The side that each image of a study's dataset was given, so that later exports keep it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="splits", db_index=False)
    split = models.CharField(max_length=60, help_text="Its shares and seed.")
    sides = models.BinaryField(default=b"", help_text="Image ids and their sides, packed.")
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "split"], name="one_record_a_split")
        ]

    def __str__(self) -> str:
        return self.split
