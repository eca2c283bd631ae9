"""What dies when an account changes.

These are signals because `iconic changepassword` changes accounts too.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q
from django.db.models.signals import pre_delete, pre_save
from django.dispatch import receiver

from evaluation.models import Rater
from evaluation.models.raters import ADMIN, new_token
from iconic_site.models import LoginLink, Token


def is_admin(user: User) -> bool:
    return user.is_active and user.is_staff and user.is_superuser


def revoke_links_made_by(user: User) -> None:
    # Anybody may have made an invitation from before makers were noted.
    LoginLink.objects.filter(Q(maker=user) | Q(maker=None, user=None)).delete()


def shut_out(user: User) -> None:
    """End every way in that needs no login, including the addresses of their labelling pages."""
    LoginLink.objects.filter(user=user).delete()
    revoke_links_made_by(user)
    for rater in Rater.objects.filter(recruited=ADMIN, participant__iexact=user.username):
        rater.token = new_token()
        rater.save(update_fields=["token"])


@receiver(pre_delete, sender=User)
def on_removal(instance: User, **_: Any) -> None:
    shut_out(instance)


@receiver(pre_save, sender=User)
def on_change(instance: User, **_: Any) -> None:
    if not (before := User.objects.filter(pk=instance.pk).first()):
        return
    is_new_password = instance.password != before.password
    is_reset = is_new_password and not instance.has_usable_password()
    if is_reset:  # whoever had stolen the password could have made some
        Token.objects.filter(user=before).delete()
    if is_reset or (is_admin(before) and not is_admin(instance)):
        shut_out(before)
    elif is_new_password:
        LoginLink.objects.filter(user=before).delete()
        if is_admin(before) and before.has_usable_password():  # which somebody else may have known
            revoke_links_made_by(before)
