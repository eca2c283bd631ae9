"""Pages for people who are not logged in yet."""

from django.contrib import auth
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from iconic_site.accounts.links import BUILT_IN_ADMIN, unused
from pipeline.views.access import allow, any_staff, public


class JoinForm(UserCreationForm):
    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.help_text = ""  # the page says in one line what Django's says in six

    def clean_username(self) -> str:
        name = super().clean_username()
        if name.casefold() == BUILT_IN_ADMIN:
            raise ValidationError("That name belongs to the built-in admin; choose another.")
        return name


password_form = LoginView.as_view(template_name="iconic_site/accounts/login.html")


@public
def login(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        name = request.POST.get("username", "").strip().casefold()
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
    link = unused(token).first()
    if link is None:
        if request.user.is_staff:
            return redirect("pipeline:home")
        return render(request, "iconic_site/accounts/link_spent.html", status=410)

    posted = request.method == "POST"
    form = None if link.user else JoinForm(request.POST if posted else None)
    if not posted or (form and not form.is_valid()):
        return render(request, "iconic_site/accounts/link.html", {"link": link, "form": form})

    with transaction.atomic():
        if not unused(token).delete()[0]:
            return render(request, "iconic_site/accounts/link_spent.html", status=410)
        if form:
            form.instance.is_staff, form.instance.is_superuser = True, link.makes_admin
        auth.login(request, form.save() if form else link.user)
    return redirect("pipeline:home")


urlpatterns = [
    path("login/", login, name="login"),
    path("login/<str:token>/", login_link, name="login-link"),
    path("logout/", any_staff(LogoutView.as_view()), name="logout"),
]
