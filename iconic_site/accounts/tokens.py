"""Tokens, with which programs use the API as their owner."""

import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock

from iconic_site.accounts.links import built_in_admin, digest
from iconic_site.models import Token
from pipeline.errors import UserError
from pipeline.names import plain_name

PREFIX = "iconic_"  # by which the log, and scanners for leaked secrets, know one
LONGEST_NAME = 100


def make_token(user: User, name: str) -> str:
    """The token itself, which is stored nowhere and so cannot be shown again."""
    name = plain_name(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Give the token a name of 1 to {LONGEST_NAME} characters.")
    token = PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(digest=digest(token), user=user, name=name)
    return token


def owner_of(token: str) -> User | None:
    working = Token.objects.filter(user__is_staff=True, user__is_active=True)
    found = working.select_related("user").filter(digest=digest(token)).first()
    if found is None:
        return None
    # Only the day is kept, so that reading seldom has to wait for a write.
    if found.last_used != (today := timezone.localdate()):
        Token.objects.filter(pk=found.pk).update(last_used=today)
    return found.user


def tokens_in_reach(user: User) -> QuerySet[Token]:
    """Those that they may list and revoke."""
    return Token.objects.all() if user.is_superuser else Token.objects.filter(user=user)


def local_token() -> str:
    """The built-in admin's token for programs on this machine: the same one until it is revoked.

    It waits in the data folder, whose owner could make any token anyway.
    """
    path = settings.DATA_DIR / "local-token"
    with FileLock(f"{path}.lock"):
        path.touch(mode=0o600)
        admin = built_in_admin()
        if owner_of(path.read_text()) != admin:
            path.write_text(make_token(admin, "Programs on the server"))
        return path.read_text()
