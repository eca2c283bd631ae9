from django.db import models
from django.urls import reverse

from pipeline.models.credit import Credited
from pipeline.models.file_jobs import FileJob, ReadsText
from pipeline.models.jobs import Job
from pipeline.models.photos import Image
from pipeline.names import sort_key


class Import(FileJob, ReadsText):
    """The adding of one source's photos. They join their pools together, at the end."""

    class Origin(models.TextChoices):
        PATH = "path"
        UPLOAD = "upload"
        SEARCH = "search"
        FLOWERS = "flowers"

    KEEPS_FILES = (*Job.ACTIVE, *Job.HALTED)  # a retry goes on from what was downloaded

    origin = models.CharField(max_length=8, choices=Origin)
    title = models.TextField()
    category = models.CharField(max_length=200, blank=True, help_text="If it takes every photo.")
    category_ids = models.JSONField(
        default=dict, blank=True, help_text="By the names that its arrivals and counts use."
    )
    is_sample = models.BooleanField(default=False)
    goes_on = models.BooleanField(default=False, help_text="It makes no deleted category again.")
    may_have_moved = models.BooleanField(
        default=False, db_default=False, help_text="Its files may be an earlier import's."
    )
    cut_short = models.BooleanField(default=False, help_text="Finish with what has arrived.")
    counts = models.JSONField(default=dict, blank=True, help_text="By category and outcome.")
    notes = models.JSONField(default=list, blank=True, help_text="Sentences for its report.")
    # Of a path on this machine.
    path = models.TextField(blank=True, help_text="Quoted, as in a URL.")
    roots = models.JSONField(null=True, blank=True, help_text="If set, it reads only inside these.")
    files_sent = models.BooleanField(default=False, help_text="Launch copied them into storage.")
    # Of an upload.
    batches = models.PositiveIntegerField(default=0)
    # Of a search.
    service = models.CharField(max_length=20, blank=True)
    words = models.TextField(blank=True)
    wanted = models.PositiveIntegerField(default=0)
    contact = models.TextField(blank=True, help_text="The operator's, for the service.")
    any_licence = models.BooleanField(default=False)
    api_key = models.TextField(blank=True, editable=False, help_text="Kept until it is done.")

    def __str__(self) -> str:
        return f"Adding {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("pipeline:import", args=[self.pk])

    @property
    def pools(self) -> dict[str, dict[str, int]]:
        """The counts of the categories that hold some of its photos, by name."""
        names = sorted(self.counts, key=sort_key)
        return {name: self.counts[name] for name in names if {*self.counts[name]} != {"skipped"}}

    @property
    def totals(self) -> dict[str, int]:
        """How many entries had each outcome, once the import is done."""
        return {
            outcome: sum(counts.get(outcome, 0) for counts in self.counts.values())
            for outcome in Arrival.OUTCOMES
        }


class Arrival(Credited):
    """An entry of an import, from its listing to its outcome."""

    class State(models.TextChoices):
        LISTED = "listed"
        STORED = "stored"
        ADDED = "added"
        REPEATED = "repeated"
        SKIPPED = "skipped"

    UNDER_WAY = (State.LISTED, State.STORED)
    OUTCOMES = ("added", "repeated", "skipped")
    ALREADY_POOLED = "It is already in the pool."

    job = models.ForeignKey(Import, models.CASCADE, related_name="arrivals", db_index=False)
    category = models.CharField(max_length=200)
    position = models.PositiveIntegerField(help_text="Its rank in the source, from 1.")
    source = models.TextField()
    state = models.CharField(max_length=8, choices=State, default=State.LISTED)
    reason = models.TextField(blank=True)
    image = models.ForeignKey(Image, models.SET_NULL, null=True, related_name="arrivals")
    # Where its bytes are: see `pipeline.sources.entries`.
    kind = models.CharField(max_length=8)
    location = models.TextField()
    start = models.PositiveBigIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    aspect = models.FloatField(default=0)
    url_hash = models.BigIntegerField(null=True, help_text="Finds an earlier download of it.")

    class Meta:
        indexes = [
            models.Index(fields=["job", "state", "category"]),
            models.Index(
                fields=["url_hash"], condition=models.Q(url_hash__isnull=False), name="downloads"
            ),
        ]
