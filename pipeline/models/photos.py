from collections.abc import Iterable
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.expressions import RawSQL
from django.urls import reverse

from pipeline.models.credit import Credited
from pipeline.names import ALL_CATEGORIES, sort_key
from pipeline.storage.photos import EDITION

M = TypeVar("M", bound=models.Model)


def validate_category_name(name: str) -> None:
    if name == ALL_CATEGORIES:
        raise ValidationError(f"{name} stands for every category in results; choose another name.")


class Worded:
    """A category, or a study's copy of one."""

    name: Any
    description: Any

    @property
    def words(self) -> str:
        """What a method that reads words looks for."""
        return str(self.description.strip() or self.name)


class Undeleted(models.Manager["Category"]):
    def get_queryset(self) -> models.QuerySet["Category"]:
        return super().get_queryset().filter(is_deleted=False)


class InUndeletedCategories(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        # As SQL, which costs less to build than a subquery. A join would slow every count.
        deleted = RawSQL("SELECT id FROM pipeline_category WHERE is_deleted", [])
        return super().get_queryset().exclude(category__in=deleted)


class Category(Worded, models.Model):
    name = models.CharField(max_length=200, unique=True, validators=[validate_category_name])
    sort_key = models.BinaryField(db_default=b"", help_text="Of its name.")
    description = models.TextField(blank=True, help_text="Raters see this under the name.")
    group = models.CharField(
        max_length=200, blank=True, help_text="Ranking studies give results per group."
    )
    is_sample = models.BooleanField(default=False, editable=False)
    pool_size = models.PositiveIntegerField(default=0, editable=False)
    shortlist_size = models.PositiveSmallIntegerField(default=5, db_default=5, editable=False)
    is_deleted = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Its rows are yet to go."
    )
    created = models.DateTimeField(auto_now_add=True)

    objects = Undeleted()
    every = models.Manager["Category"]()

    class Meta:
        indexes = [
            models.Index(
                fields=["id"], condition=models.Q(is_deleted=True), name="deleted_categories"
            )
        ]
        ordering = ["sort_key", "name"]
        verbose_name_plural = "categories"

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        self.sort_key = sort_key(self.name)
        if "name" in (fields := options.get("update_fields") or ()):
            options["update_fields"] = [*fields, "sort_key"]
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("pipeline:category", args=[self.pk])

    def pool(self) -> models.QuerySet["Photo"]:
        """The photos that methods choose from, in the source's order."""
        return self.photos.filter(pooled=True).order_by("position", "id")

    def recount(self) -> None:
        """Refresh `pool_size`, which spares pages from counting. Call it when the pool changes."""
        self.pool_size = self.pool().count()
        self.save(update_fields=["pool_size"])

    def outdate_runs(self) -> None:
        """Call it when photos join the pool with old ids, which runs would seem to have seen."""
        self.runs.filter(status="done", is_uploaded=False).update(is_outdated=True)
        self.deleted_runs.all().delete()


def own_or_sample(categories: Iterable[Category]) -> list[Category]:
    """The user's own among these categories; the drawn sample only while they have none."""
    every = list(categories)
    return [category for category in every if not category.is_sample] or every


class Image(models.Model):
    """A stored file, shared by every photo with the same bytes. Its size is the upright one."""

    sha256 = models.CharField(max_length=64, unique=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    format = models.CharField(max_length=16)
    fingerprint = models.BinaryField(default=b"")
    fault = models.TextField(blank=True, help_text="Why runs set this file aside, if they do.")

    def __str__(self) -> str:
        return self.sha256[:12]

    @property
    def small_url(self) -> str:
        return reverse("pipeline:image", args=[self.sha256, "small"], query={"edition": EDITION})

    @property
    def large_url(self) -> str:
        return reverse("pipeline:image", args=[self.sha256, "large"], query={"edition": EDITION})


class Photo(Credited):
    """An image in a category, with where it came from."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="photos", db_index=False)
    image = models.ForeignKey(Image, models.PROTECT, related_name="photos")
    source = models.TextField(help_text="Its name as it was given.")
    position = models.PositiveBigIntegerField(default=0, help_text="Its rank in the source.")
    pooled = models.BooleanField(default=True, help_text="Off for copies and uploaded picks.")

    objects = InUndeletedCategories["Photo"]()
    every = models.Manager["Photo"]()

    class Meta:
        indexes = [models.Index(fields=["category", "position", "id", "pooled", "image"])]

    def __str__(self) -> str:
        return self.source

    def get_absolute_url(self) -> str:
        return reverse("pipeline:photo", args=[self.pk])


class Measurement(models.Model):
    """A cached per-image result. The key names the computation and all its parameters."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=200)
    value = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "key"], name="measured_once")]
