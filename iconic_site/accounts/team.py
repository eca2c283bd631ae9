"""The account page: one's own password and, for admins, colleagues."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from iconic_site.accounts.links import INVITATION_LIFE, LOGIN_LIFE, issue
from pipeline.views.access import any_staff


def password_form(request: HttpRequest, data: Any = None) -> SetPasswordForm:
    user = cast(User, request.user)
    form = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(user, data)
    for field in form.fields.values():
        field.help_text = ""
        field.widget.attrs.pop("autofocus", None)
    return form


def account_page(request: HttpRequest, **context: Any) -> HttpResponse:
    team = User.objects.filter(is_staff=True).order_by("username")
    context = {"form": password_form(request), "team": team, **context}
    return render(request, "iconic_site/accounts/account.html", context)


@any_staff
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return account_page(request)
    form = password_form(request, request.POST)
    if not form.is_valid():
        return account_page(request, form=form)
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is saved.")
    return redirect("account")


@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    makes_admin = request.POST.get("role") == "admin"
    role = "an admin" if makes_admin else "a researcher"
    purpose = f"It lets one person join as {role} within {INVITATION_LIFE.days} days."
    link = issue(INVITATION_LIFE, makes_admin=makes_admin)
    return account_page(request, link=link, purpose=purpose)


@require_POST
def change_colleague(request: HttpRequest, pk: int) -> HttpResponse:
    """Admins change others only, so that a site always keeps one."""
    colleague = get_object_or_404(User.objects.exclude(pk=cast(User, request.user).pk), pk=pk)
    match request.POST.get("action"):
        case "reset":
            colleague.set_unusable_password()
            colleague.save()
            purpose = f"It logs {colleague} in once, within a day, to choose a new password."
            return account_page(request, link=issue(LOGIN_LIFE, colleague), purpose=purpose)
        case "remove":
            colleague.delete()
        case "admin" | "researcher" as role:
            colleague.is_superuser = role == "admin"
            colleague.save()
    return redirect("account")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/invite/", invite, name="invite"),
    path("account/colleagues/<int:pk>/", change_colleague, name="colleague"),
]
