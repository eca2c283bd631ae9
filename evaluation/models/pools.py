"""A clean-up that takes whole pools: what its model has learnt, and what its audit shows."""

from django.db import models
from django.urls import reverse

from evaluation.models.material import StudyCategory
from evaluation.models.studies import Study
from pipeline.models import Job

WHOLE_POOL = "pool"  # the value of a clean-up's option `take`


def takes_pools(study: Study) -> bool:
    return study.options.get("take") == WHOLE_POOL


class Pool(models.Model):
    """One category of such a study. Every photo is an item, but only those asked have a `Label`."""

    category = models.OneToOneField(
        StudyCategory, models.CASCADE, primary_key=True, related_name="pool"
    )
    study = models.ForeignKey(Study, models.CASCADE, related_name="pools")
    last_photo = models.BigIntegerField()  # the id of the newest photo that the study takes
    copied_to = models.BigIntegerField(default=0)  # and of the newest that is an item by now
    size = models.PositiveIntegerField()  # in photos
    seed = models.BigIntegerField()

    prepared = models.BooleanField(default=False)
    features = models.CharField(max_length=64, blank=True)  # names their file; blank is by eye
    looked = models.JSONField(default=list, blank=True)  # the rows that the large model saw

    changes = models.PositiveIntegerField(default=1)  # counts all that could alter its labels
    learnt = models.PositiveIntegerField(default=0)  # how many of those the fields below reflect
    state = models.JSONField(default=dict, blank=True)  # the learner's own
    # Lists of items' ids: to send next, in order; to arrive ticked; to get one more vote.
    queue = models.JSONField(default=list, blank=True)
    suggested = models.JSONField(default=list, blank=True)
    recheck = models.JSONField(default=list, blank=True)
    wants_more = models.BooleanField(default=True)  # photos that nobody has seen yet

    class Meta:
        ordering = ["pk"]

    @property
    def is_stale(self) -> bool:
        return self.learnt != self.changes


class Guesses(models.Model):
    """The model's word on each of a pool's photos. It is large, so it has a row of its own."""

    pool = models.OneToOneField(Pool, models.CASCADE, primary_key=True, related_name="guesses")
    records = models.BinaryField()  # see `evaluation.kinds.cleanup.guesses`

    class Meta:
        verbose_name_plural = "guesses"


class Audit(models.Model):
    """What was known of a pool's labels when so many of its photos had been seen."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="audits", db_index=False)
    seen = models.PositiveIntegerField()
    audited = models.PositiveIntegerField()  # of those, the ones drawn at random
    unsettled = models.PositiveIntegerField()  # and the ones that wait for more votes
    unseen = models.PositiveIntegerField()
    accepted = models.PositiveIntegerField()
    precision = models.FloatField()
    precision_low = models.FloatField()
    precision_high = models.FloatField()
    recall = models.FloatField()
    recall_low = models.FloatField()
    recall_high = models.FloatField()
    precision_target = models.FloatField()
    recall_target = models.FloatField()
    confidence = models.FloatField()  # that both lower bounds hold
    met = models.BooleanField()

    class Meta:
        ordering = ["pool", "seen"]
        constraints = [models.UniqueConstraint(fields=["pool", "seen"], name="one_audit_a_count")]


class PoolJob(Job):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse("evaluation:results", args=[self.study_id])


class Preparing(PoolJob):
    """Copies the rest of a study's pools, and describes their photos for its model."""

    may_download = models.BooleanField(default=False, help_text="The weights for glances.")

    def __str__(self) -> str:
        return f"Preparing “{self.study}”"


class Learning(PoolJob):
    """Brings a study's model, labels and audit up to date with its answers."""

    def __str__(self) -> str:
        return f"Learning from “{self.study}”"
