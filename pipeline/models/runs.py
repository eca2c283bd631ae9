from collections.abc import Sequence
from functools import cached_property

from django.db import models
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from django.urls import reverse

from pipeline.models.jobs import Job
from pipeline.models.photos import Category, InUndeletedCategories, Photo
from pipeline.names import name_key
from pipeline.wording import quoted

# What a layout's run calls its photo, for queries.
LISTED_NAME = Coalesce("name", "photo__source")


class RunQuerySet(models.QuerySet["Run"]):
    def done(self) -> "RunQuerySet":
        return self.filter(status=Job.Status.DONE)

    def in_brief(self) -> "RunQuerySet":
        """With their categories and words, but without the columns that can be large."""
        words = Coalesce(KT("inputs__words"), models.Value(""), output_field=models.TextField())
        runs = self.select_related("category").defer("details", "inputs", "stage_times")
        return runs.annotate(words=words)

    def with_picks(self) -> "RunQuerySet":
        """A run may find nothing to pick, and its picks may all be deleted later."""
        picks = Cluster.objects.filter(rank__isnull=False, photo__isnull=False)
        return self.filter(models.Exists(picks.filter(run=models.OuterRef("pk"))))

    def latest_each(self) -> "RunQuerySet":
        """Of these runs, the newest for each category and method."""
        own = self.filter(merged_from="")
        newest = own.order_by().values("category", "method").annotate(newest=models.Max("pk"))
        return self.filter(pk__in=newest.values("newest"))

    def superseded(self) -> "RunQuerySet":
        """Those of a method's earlier uploads. An upload replaces the whole of the one before."""
        uploaded = Run.objects.done().filter(is_uploaded=True)
        newest = uploaded.order_by().values("method").annotate(newest=models.Max("pk"))
        latest = Run.objects.filter(pk__in=newest.values("newest"))
        same = latest.filter(method=models.OuterRef("method"), version=models.OuterRef("version"))
        return self.filter(~models.Exists(same), is_uploaded=True)

    def current(self) -> "RunQuerySet":
        """The finished runs that their methods' names stand for."""
        return self.done().exclude(pk__in=self.superseded()).latest_each()


RunManager = InUndeletedCategories.from_queryset(RunQuerySet)


class Run(Job):
    """One method's work on one category. Uploaded picks are a run that is born done."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="runs")
    method = models.CharField(max_length=100)
    parameters = models.JSONField(default=dict, blank=True)
    seed = models.PositiveBigIntegerField(default=0)
    version = models.CharField(max_length=200, blank=True, help_text="Of the model or upload.")
    is_uploaded = models.BooleanField(default=False)
    is_outdated = models.BooleanField(default=False, help_text="Older photos joined its pool.")
    merged_from = models.CharField(
        max_length=200, blank=True, help_text="Its old category, if the new one had such a run too."
    )
    last_photo_id = models.BigIntegerField(default=0, help_text="Later photos are not in its pool.")
    inputs = models.JSONField(default=dict, blank=True, help_text="What else launch fixed.")
    notes = models.JSONField(default=list, blank=True, help_text="Sentences for the user.")
    details = models.JSONField(default=dict, blank=True, help_text="For the method's own page.")
    counts = models.JSONField(default=dict, blank=True, help_text="Photos at each funnel step.")

    objects = RunManager()  # type: ignore[misc]

    def __str__(self) -> str:
        return f"{self.label} on {self.category}"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:run", args=[self.pk])

    @property
    def label(self) -> str:
        """Its method, told apart from the category's own run if a merge brought it."""
        return f"{self.method} (from {self.merged_from[:80]})" if self.merged_from else self.method

    @cached_property
    def words(self) -> str:
        """What it looked for, if its method reads words."""
        return str(self.inputs.get("words", ""))

    @property
    def has_other_words(self) -> bool:
        """Whether a rename, a description or a merge has changed what its category asks for."""
        return bool(self.words) and name_key(self.words) != name_key(self.category.words)

    @property
    def current_notes(self) -> list[str]:
        """Its notes, as they bear on its category now."""
        if not self.has_other_words:
            return list(self.notes)
        words = f"{quoted(self.words)}, not {quoted(self.category.words)}"
        if not self.picks().exists():
            return [f"This run looked for {words}; run {self.method} again."]
        return [f"These were picked for {words}; run {self.method} again.", *self.notes]

    def pool(self, category: Category | None = None) -> models.QuerySet[Photo]:
        """Its category's usable pool, or another's, as it was at launch."""
        pool = (category or self.category).pool()
        return pool.filter(id__lte=self.last_photo_id, image__fault="")

    def picks(self) -> models.QuerySet["Layout"]:
        """The layouts of the picks, best first."""
        return picks_in([self])


class Cluster(models.Model):
    """Similar photos, headed by `photo`. The heads of ranked clusters are the run's picks."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="clusters")
    rank = models.PositiveIntegerField(null=True, blank=True, help_text="From 1; none if dropped.")
    # A cluster outlives a head that is deleted, though it is no pick any more.
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, blank=True, related_name="+")
    size = models.PositiveIntegerField(default=1)


class Layout(models.Model):
    """A photo's place in a run's ranking, its box, and how far down the funnel it went."""

    class Fate(models.TextChoices):
        RANKED = "ranked"
        KEPT = "kept"
        DROPPED = "dropped"  # kept, then removed by the method's filter
        RESTORED = "restored"  # dropped, then brought back because too few were left

    run = models.ForeignKey(Run, models.CASCADE, related_name="layouts", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="layouts")
    # Null rather than empty, which spares an upgrade from rewriting every row.
    name = models.TextField(null=True, blank=True, help_text="The photo's, in an upload.")  # noqa: DJ001
    rank = models.PositiveIntegerField(help_text="From 1.")
    score = models.FloatField(null=True, blank=True)
    x0 = models.FloatField(null=True, blank=True)
    y0 = models.FloatField(null=True, blank=True)
    x1 = models.FloatField(null=True, blank=True)
    y1 = models.FloatField(null=True, blank=True)
    fate = models.CharField(max_length=8, choices=Fate, default=Fate.RANKED)
    cluster = models.ForeignKey(
        Cluster, models.DO_NOTHING, null=True, blank=True, related_name="members"
    )
    similarity = models.FloatField(null=True, blank=True, help_text="To its cluster's head.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "rank"], name="one_photo_a_rank")]
        indexes = [models.Index(fields=["run", "fate", "rank"])]

    @property
    def box(self) -> tuple[float | None, ...] | None:
        return None if self.x0 is None else (self.x0, self.y0, self.x1, self.y1)

    @property
    def named_photo(self) -> Photo:
        """Its photo under the name that this run knows it by. For showing, never for saving."""
        self.photo.source = self.name or self.photo.source
        return self.photo


def picks_in(runs: Sequence[Run]) -> models.QuerySet[Layout]:
    """The layouts of these runs' picks, by rank."""
    heads = Layout.objects.filter(
        cluster__run__in=runs, cluster__rank__isnull=False, cluster__photo=models.F("photo")
    )
    return heads.select_related("cluster", "photo__image").order_by("cluster__rank")
