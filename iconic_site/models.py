from django.conf import settings
from django.db import models
from django.urls import reverse

from pipeline.models import Job


class LoginLink(models.Model):
    """A single-use way in: for `user` or, without one, for a new colleague."""

    digest = models.CharField(max_length=64, unique=True, help_text="The token is not stored.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    maker = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )  # none for a command's links, and the first release's
    makes_admin = models.BooleanField(default=False)
    sets_password = models.BooleanField(default=False)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        if not self.user:
            return f"Invitation for {'an admin' if self.makes_admin else 'a researcher'}"
        return f"{'New password' if self.sets_password else 'Login'} for {self.user}"


class Token(models.Model):
    """Lets a program use the API as `user`, in whatever role they have at the time."""

    digest = models.CharField(max_length=64, unique=True, help_text="The token is not stored.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True, blank=True)


class Reply(models.Model):
    """The API's answer to a request with an Idempotency-Key, which a repeat gets instead."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64, help_text="Of the request.")
    status = models.PositiveSmallIntegerField(default=0)
    body = models.BinaryField(default=b"")
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_reply_to_a_key")]


class Deletion(Job):
    """Deletes a category, a run or photos, then the files that nothing uses any more."""

    class Target(models.TextChoices):
        CATEGORY = "category"
        RUN = "run"
        PHOTO = "photo"
        PHOTOS = "photos"  # `photo_ids`, of the category `target_id`
        IMAGE = "image"  # which only studies may show by now
        KEPT_OUT = "keptout"  # a photo that was deleted before its owner asked

    target = models.CharField(max_length=8, choices=Target)
    target_id = models.BigIntegerField()
    photo_ids = models.JSONField(default=list, blank=True)
    title = models.TextField()
    everywhere = models.BooleanField(default=False, help_text="The photo leaves studies too.")

    def __str__(self) -> str:
        return f"{'Erasing' if self.everywhere else 'Deleting'} {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("deletion", args=[self.pk])

    @property
    def outcome(self) -> str:
        return f"Erased {self.title} everywhere" if self.everywhere else f"Deleted {self.title}"


class Move(Job):
    """Moves some photos to another category or, with `whole`, merges theirs into it."""

    # No foreign keys, since it outlasts a category that it merges.
    source_id = models.BigIntegerField()
    target_id = models.BigIntegerField()
    whole = models.BooleanField(default=False)
    photo_ids = models.JSONField(default=list, blank=True)
    title = models.TextField()
    outcome = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("move", args=[self.pk])


class Demo(Job):
    """Works one of the guide's goals through on drawings, with simulated raters."""

    goal = models.CharField(max_length=20)
    awaited = models.JSONField(default=list, blank=True, help_text="Ids of the jobs it launched.")
    draft = models.ForeignKey(
        "evaluation.Study", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    study = models.ForeignKey(
        "evaluation.Study",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The last that it made: the draft, and then its rehearsal.",
    )

    def __str__(self) -> str:
        return "Preparing an example"

    def get_absolute_url(self) -> str:
        return reverse("example", args=[self.goal])
