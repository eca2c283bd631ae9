from django.conf import settings
from django.db import models


class LoginLink(models.Model):
    """A single-use way in: for `user` or, without one, for a new colleague."""

    digest = models.CharField(max_length=64, unique=True, help_text="The token is not stored.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    makes_admin = models.BooleanField(default=False)
    expires = models.DateTimeField()
