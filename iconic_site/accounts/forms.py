"""Forms for choosing a username and a password, and for logging in with them."""

import unicodedata
from typing import TypeVar

from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.forms import BaseForm

from iconic_site.accounts.links import BUILT_IN_ADMIN
from pipeline.names import name_key

Form = TypeVar("Form", bound=BaseForm)


def username_key(name: str) -> str:
    return name_key(unicodedata.normalize("NFKC", name))


def usernames_like(name: str) -> list[str]:
    known = User.objects.values_list("username", flat=True)
    return [each for each in known if username_key(each) == username_key(name)]


def tidied(form: Form) -> Form:
    for field in form.fields.values():
        field.help_text = ""  # the page says in one line what Django's says in six
    return form


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match.",
    }

    def clean_username(self) -> str:
        """A name in any letter case will do, unless an older site has two that are alike."""
        name = self.cleaned_data["username"]
        alike = usernames_like(name)
        return alike[0] if len(alike) == 1 else name


class JoinForm(UserCreationForm):
    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        if username_key(name) == BUILT_IN_ADMIN:
            raise ValidationError("That name belongs to the built-in admin; choose another.")
        if usernames_like(name):
            raise ValidationError("Somebody has that name already; choose another.")
        return name
