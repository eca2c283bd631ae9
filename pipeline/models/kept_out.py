"""What admins took away, so that adding a source or starting again does not bring it back."""

from django.db import models

from pipeline.models.photos import Category


class KeptOut(models.Model):
    """A picture that stays out of its category or, if it was erased, out of every one."""

    class Reason(models.TextChoices):
        DELETED = "deleted"
        MOVED = "moved"
        ERASED = "erased"

    reason = models.CharField(max_length=8, choices=Reason)
    category = models.ForeignKey(
        Category, models.SET_NULL, null=True, blank=True, related_name="kept_out"
    )
    waits_for = models.TextField(
        blank=True, db_index=True, help_text="The `name_key` of its category, once that is deleted."
    )
    source = models.TextField()
    url = models.TextField(blank=True)
    # The first release noted only the names of the photos that it deleted.
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    fingerprint = models.BinaryField(default=b"")
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "kept out"

    def __str__(self) -> str:
        return self.source


class DeletedRun(models.Model):
    """`iconic start` runs this method again only once the pool has grown."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="deleted_runs")
    method = models.CharField(max_length=100)
    last_photo_id = models.BigIntegerField()
