"""Where each photo of a labeling study stands."""

from django.db import models
from django.db.models import Q

from evaluation.models.material import Item, StudyCategory
from evaluation.models.studies import Study
from pipeline.models import Box


class Label(models.Model):
    """What a clean-up needs to hand a photo out. The label itself is worked out from the votes."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="label")
    study = models.ForeignKey(Study, models.CASCADE, related_name="labels", db_index=False)
    category = models.ForeignKey(StudyCategory, models.CASCADE, related_name="labels")
    turn = models.PositiveIntegerField()  # its place in a shuffled order
    votes = models.PositiveIntegerField(default=0)
    weighed = models.BooleanField(default=True)  # `settled` has taken all its votes into account
    settled = models.BooleanField(default=False)
    ruling = models.BooleanField(null=True, blank=True)  # an admin's, which beats the votes
    predicted = models.JSONField(null=True, blank=True)  # the run's box

    class Meta:
        indexes = [
            models.Index(fields=["study", "weighed"], name="labels_to_weigh"),
            models.Index(
                fields=["study", "votes", "turn"], condition=Q(settled=False), name="open_labels"
            ),
            models.Index(
                fields=["category", "votes", "turn"],
                condition=Q(settled=False),
                name="open_labels_by_category",
            ),
        ]


class BoxConsensus(models.Model):
    """What the boxes drawn on a photo come to. A photo that nobody has answered has no row."""

    class State(models.TextChoices):
        DISPUTED = "disputed"
        BOXED = "boxed"
        EMPTY = "empty", "Nothing to box"
        OPEN = "open"

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="consensus")
    subject = models.CharField(max_length=8, choices=Box.Subject)
    state = models.CharField(max_length=8, choices=State)
    box = models.JSONField(default=list, blank=True)  # the likeliest so far; empty for nothing
    answers = models.PositiveIntegerField(default=0)
    agreeing = models.PositiveIntegerField(default=0)
    ruled = models.BooleanField(default=False)  # an admin set `box`, so answers do not change it
    # Its copy among the site's boxes, once it is settled. That outlasts the study.
    published = models.OneToOneField(
        Box, models.SET_NULL, null=True, blank=True, related_name="consensus"
    )

    class Meta:
        verbose_name_plural = "box consensus"
