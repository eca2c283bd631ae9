"""The account page: one's own password and tokens and, for admins, colleagues and links."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.cache import add_never_cache_headers

from iconic_site.accounts import links
from iconic_site.accounts.forms import tidied
from iconic_site.accounts.tokens import make_token, tokens_in_reach
from pipeline.errors import UserError
from pipeline.views.access import any_staff
from pipeline.views.links import is_local, site_address
from pipeline.wording import counted


def own_user(request: HttpRequest) -> User:
    return cast(User, request.user)


def password_form(request: HttpRequest, data: Any = None) -> SetPasswordForm:
    user = own_user(request)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, data)
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return tidied(form)


def account_page(request: HttpRequest, **more: Any) -> HttpResponse:
    context = {
        "form": password_form(request),
        "team": User.objects.filter(is_staff=True).order_by("username"),
        "pending": links.pending().select_related("user", "maker").order_by("pk"),
        "tokens": tokens_in_reach(own_user(request)).select_related("user").order_by("pk"),
        "is_local": is_local(site_address()),
    }
    response = render(request, "iconic_site/accounts/account.html", context | more)
    add_never_cache_headers(response)  # it may hold a new link or token
    return response


def action(view: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
    """Acts on a POST. The account page follows, unless the view has something to show once."""

    @wraps(view)
    def act(request: HttpRequest, **arguments: Any) -> HttpResponse:
        shown = view(request, **arguments) if request.method == "POST" else None
        return shown or redirect("account")

    return act


@any_staff
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return account_page(request)
    form = password_form(request, request.POST)
    if not form.is_valid():
        return account_page(request, form=form)
    own_links = links.pending().filter(maker=own_user(request))
    made = own_links.count()
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is saved.")
    if revoked := made - own_links.count():
        messages.info(request, f"That revoked {counted(revoked, 'pending link')} of yours.")
    return redirect("account")


@action
def invite(request: HttpRequest) -> HttpResponse:
    makes_admin = request.POST.get("role") == "admin"
    role = "an admin" if makes_admin else "a researcher"
    purpose = f"It lets one person join as {role} within {links.INVITATION_LIFE.days} days."
    link = links.invitation(own_user(request), makes_admin)
    return account_page(request, link=link, purpose=purpose)


@action
def change_colleague(request: HttpRequest, pk: int) -> HttpResponse | None:
    """Admins change others only, so that a site always keeps one."""
    colleague = get_object_or_404(User.objects.exclude(pk=own_user(request).pk), pk=pk)
    match request.POST.get("action"):
        case "reset":
            link = links.reset_password(colleague, own_user(request))
            purpose = f"It lets {colleague} choose a new password, within a day."
            return account_page(request, link=link, purpose=purpose)
        case "remove":
            colleague.delete()
        case "admin" | "researcher" as role:
            colleague.is_superuser = role == "admin"
            colleague.save(update_fields=["is_superuser"])
    return None


@action
def revoke_link(request: HttpRequest, pk: int) -> None:
    if links.pending().filter(pk=pk).delete()[0]:
        messages.success(request, "That link no longer works.")
    else:
        messages.warning(request, "That link had been used, or had ended; check the colleagues.")


@any_staff
@action
def new_token(request: HttpRequest) -> HttpResponse | None:
    try:
        token = make_token(own_user(request), request.POST.get("name", ""))
    except UserError as error:
        messages.error(request, str(error))
        return None
    return account_page(request, new_token=token)


@any_staff
@action
def revoke_token(request: HttpRequest, pk: int) -> None:
    if tokens_in_reach(own_user(request)).filter(pk=pk).delete()[0]:
        messages.success(request, "That token no longer works.")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/invite/", invite, name="invite"),
    path("account/colleagues/<int:pk>/", change_colleague, name="colleague"),
    path("account/links/<int:pk>/revoke/", revoke_link, name="revoke-link"),
    path("account/tokens/", new_token, name="new-token"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
]
