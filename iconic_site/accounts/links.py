"""Single-use links, for logging in and for inviting colleagues."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from iconic_site.models import LoginLink
from pipeline.views.links import absolute

BUILT_IN_ADMIN = "admin"
LOGIN_LIFE = timedelta(days=1)
INVITATION_LIFE = timedelta(days=7)


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue(life: timedelta, user: User | None = None, makes_admin: bool = False) -> str:
    token = secrets.token_urlsafe(24)
    LoginLink.objects.create(
        digest=digest(token), user=user, makes_admin=makes_admin, expires=timezone.now() + life
    )
    return absolute(reverse("login-link", args=[token]))


def built_in_admin() -> User:
    """Who the server's own commands act for. They have no password until they choose one."""
    powers = {"is_staff": True, "is_superuser": True, "is_active": True}
    admin, _ = User.objects.update_or_create(
        username=BUILT_IN_ADMIN,
        defaults=powers,
        create_defaults={**powers, "password": make_password(None)},
    )
    return admin


def admin_login_link() -> str:
    return issue(LOGIN_LIFE, built_in_admin())


def unused(token: str) -> QuerySet[LoginLink]:
    return LoginLink.objects.filter(digest=digest(token), expires__gt=timezone.now())
