"""What a study shows. All of it is copied, so no later run or deletion can change it."""

from django.db import models
from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf

from pipeline.models.credit import Credited
from pipeline.models.photos import Worded


def current_name(path: str = "") -> Coalesce:
    """What the StudyCategory at `path` is called today, for telling which are the same category.

    It follows a rename. Once the category is deleted, its last name stands for it.
    """
    return Coalesce(f"{path}source__name", NullIf(f"{path}last_name", Value("")), f"{path}name")


class StudyCategory(Worded, models.Model):
    """A category as it was when the study was made, or a prompt, whose text is `description`."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="categories")
    source = models.ForeignKey(
        "pipeline.Category", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    name = models.CharField(max_length=200)
    last_name = models.CharField(max_length=200, blank=True)  # its source's, when that was deleted
    description = models.TextField(blank=True)
    group = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "study categories"
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_category_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class Arm(models.Model):
    """One of the things compared, which users know as a method."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="arms")
    label = models.CharField(max_length=200)
    slot = models.PositiveSmallIntegerField(default=0)  # its place in the colour palette
    # For each run behind it: {"run", "category", "method", "parameters", "seed", "version"}.
    provenance = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "label"], name="one_arm_per_label")]

    def __str__(self) -> str:
        return self.label


class Item(Credited):
    """One distinct photo in a category, however many arms picked it."""

    class Role(models.TextChoices):
        """What an item is for, if it is not there to be judged."""

        REFERENCE = "reference"  # it is shown beside its prompt's images
        DEGRADED = "degraded"  # its image is spoiled as it is sent, to test raters

    category = models.ForeignKey(StudyCategory, models.CASCADE, related_name="items")
    role = models.CharField(max_length=10, choices=Role, blank=True, db_default="")
    # Votes collected elsewhere come without photos.
    image = models.ForeignKey(
        "pipeline.Image", models.PROTECT, null=True, blank=True, related_name="items"
    )
    name = models.TextField()  # unique in its category: the `image` column of the tables
    withdrawn = models.BooleanField(default=False)
    known = models.JSONField(null=True, blank=True)  # a careful rater's answer, in the kind's terms

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Pick(models.Model):
    """An arm picked an item, at this rank from 1."""

    arm = models.ForeignKey(Arm, models.CASCADE, related_name="picks")
    item = models.ForeignKey(Item, models.CASCADE, related_name="picks")
    rank = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["arm", "item"], name="one_pick_per_arm_and_item")
        ]


class Example(models.Model):
    """A photo with a right answer, for the instructions or the practice. Nobody rates it."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="examples")
    image = models.ForeignKey("pipeline.Image", models.PROTECT, related_name="examples")
    good = models.BooleanField()
    caption = models.CharField(max_length=200)
    practice = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]


class Task(models.Model):
    """One page of one category's items, to be answered by `quota` different raters."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="tasks", db_index=False)
    category = models.ForeignKey(StudyCategory, models.CASCADE, related_name="tasks")
    items = models.JSONField()  # their ids
    quota = models.PositiveIntegerField()
    # Slots in use: the assignments that are `holding`. Only `evaluation.crowd` changes it.
    taken = models.PositiveIntegerField(default=0)
    is_check = models.BooleanField(default=False, db_default=False)  # it has no quota
    suggested = models.JSONField(null=True, blank=True)  # the ids of items that arrive ticked

    class Meta:
        indexes = [models.Index(fields=["study", "taken", "id"], name="least_rated_first")]


class Declined(models.Model):
    """A study of this category was deleted, so `iconic start` does not open another."""

    category = models.OneToOneField("pipeline.Category", models.CASCADE, related_name="declined")
