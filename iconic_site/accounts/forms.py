"""Forms for choosing a username and a password."""

import unicodedata
from typing import TypeVar

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.forms import BaseForm

from iconic_site.accounts.links import BUILT_IN_ADMIN
from pipeline.names import name_key

Form = TypeVar("Form", bound=BaseForm)


def username_key(name: str) -> str:
    return name_key(unicodedata.normalize("NFKC", name))


def tidied(form: Form) -> Form:
    for field in form.fields.values():
        field.help_text = ""  # the page says in one line what Django's says in six
    return form


class JoinForm(UserCreationForm):
    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        if username_key(name) == BUILT_IN_ADMIN:
            raise ValidationError("That name belongs to the built-in admin; choose another.")
        if username_key(name) in map(username_key, User.objects.values_list("username", flat=True)):
            raise ValidationError("Somebody has that name already; choose another.")
        return name
