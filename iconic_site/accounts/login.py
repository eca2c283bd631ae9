"""Pages for people who are not logged in yet."""

from django.contrib import auth
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from iconic_site.accounts.forms import JoinForm, LoginForm, tidied, username_key
from iconic_site.accounts.links import unused
from pipeline.views.access import any_staff, public
from pipeline.views.limits import allow

password_form = LoginView.as_view(
    form_class=LoginForm, template_name="iconic_site/accounts/login.html"
)


@public
def login(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        name = username_key(request.POST.get("username", ""))
        # A classroom shares an address, so the tight limit is on each name.
        if not (
            allow(request, "login", times=200, seconds=300)
            and allow(request, f"login {name}", times=10, seconds=300)
        ):
            return render(request, "iconic_site/accounts/too_many.html", status=429)
    return password_form(request)  # type: ignore[return-value]


@public
@never_cache
def login_link(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST spends the link, so that a chat program's preview cannot."""
    if request.method != "POST" or not unused(token).exists():
        return follow_link(request, token)
    with transaction.atomic():
        # One at a time, so that no two people get one name or use one link.
        list(User.objects.select_for_update().order_by("pk"))
        return follow_link(request, token)


def onward(request: HttpRequest) -> HttpResponse:
    """To the page of this site that the link names, or else Home."""
    page = request.GET.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return redirect(page if is_ours else "pipeline:home")


def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    link = unused(token).first()
    if link is None:
        if request.user.is_staff:
            return onward(request)
        return render(request, "iconic_site/accounts/link_spent.html", status=410)

    posted = request.POST if request.method == "POST" else None
    form: JoinForm | SetPasswordForm | None = None
    if not link.user:
        form = tidied(JoinForm(posted, instance=User(is_staff=True, is_superuser=link.makes_admin)))
    elif link.sets_password:
        form = tidied(SetPasswordForm(link.user, posted))
    if posted is None or (form and not form.is_valid()):
        return render(request, "iconic_site/accounts/link.html", {"link": link, "form": form})

    link.delete()
    auth.login(request, form.save() if form else link.user)
    return onward(request)


urlpatterns = [
    path("login/", login, name="login"),
    path("login/<str:token>/", login_link, name="login-link"),
    path("logout/", any_staff(LogoutView.as_view()), name="logout"),
]
