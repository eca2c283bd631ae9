"""Making a study from a command's options, which its forms parse."""

from collections.abc import Mapping
from typing import Any, cast

from django import forms

from evaluation.kinds import find_kind
from evaluation.models import Study
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies.create import create_study
from evaluation.studies.forms import SettingsForm, cleaned
from evaluation.studies.settings import StudySettings, blank_study
from pipeline.errors import UserError


def create_from_options(name: str, kind_name: str = DEFAULT_KIND, /, **given: Any) -> Study:
    """Make a draft, with `given` in place of the forms' initial values."""
    kind = find_kind(kind_name)
    material = kind.form(initial=given)
    form = SettingsForm(initial={**given, "name": name}, instance=blank_study(kind), kind=kind)
    known = [*material.fields, *form.fields]
    if unknown := given.keys() - known:
        raise UserError(f"A {kind.name} study has no “{min(unknown)}”; it has {', '.join(known)}.")
    form = SettingsForm(values(form), instance=blank_study(kind), kind=kind)
    settings = cast(StudySettings, cleaned(form))
    return create_study(kind, kind.choices(cleaned(kind.form(values(material)))), settings)


def values(form: forms.BaseForm) -> Mapping[str, Any]:
    return {field.name: field.value() for field in form}
