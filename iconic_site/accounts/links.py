"""Single-use links, for logging in, choosing a new password and inviting colleagues."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from iconic_site.models import LoginLink
from pipeline.views.links import absolute

BUILT_IN_ADMIN = "admin"
LOGIN_LIFE = timedelta(days=1)
INVITATION_LIFE = timedelta(days=7)


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue(life: timedelta, user: User | None = None, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    LoginLink.objects.filter(expires__lte=timezone.now()).delete()
    LoginLink.objects.create(
        digest=digest(token), user=user, expires=timezone.now() + life, **fields
    )
    return absolute(reverse("login-link", args=[token]))


def invitation(maker: User, makes_admin: bool) -> str:
    return issue(INVITATION_LIFE, maker=maker, makes_admin=makes_admin)


@transaction.atomic
def reset_password(user: User, maker: User) -> str:
    """Clear it, which logs them out everywhere, and give the link that asks for a new one."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    return issue(LOGIN_LIFE, user, maker=maker, sets_password=True)


def built_in_admin() -> User:
    """Who the server's own commands act for. They have no password until they choose one."""
    powers = {"is_staff": True, "is_superuser": True, "is_active": True}
    admin, _ = User.objects.update_or_create(
        username=BUILT_IN_ADMIN,
        defaults=powers,
        create_defaults={**powers, "password": make_password(None)},
    )
    return admin


def admin_login_link(page: str = "") -> str:
    """It leads to Home, or to the page with this path."""
    link = issue(LOGIN_LIFE, built_in_admin())
    return f"{link}?next={page}" if page else link


def pending() -> QuerySet[LoginLink]:
    # The maker is checked again, in case a link was made in the instant of their demotion.
    links = LoginLink.objects.filter(Q(maker=None) | Q(maker__is_superuser=True))
    return links.filter(expires__gt=timezone.now())


def unused(token: str) -> QuerySet[LoginLink]:
    return pending().filter(digest=digest(token))
