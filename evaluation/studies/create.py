"""Make a study, from the browser's forms or from a command's options."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from django import forms

from evaluation.kinds import KINDS
from evaluation.models import Study
from evaluation.studies import lifecycle
from evaluation.studies.arms import ArmsForm
from evaluation.studies.forms import SettingsForm, defaults
from evaluation.studies.saving import making
from evaluation.studies.snapshot import unused_name
from pipeline.errors import UserError


def create_study(
    name: str, kind: str, choices: dict[str, Any], author: str = "", **fields: Any
) -> Study:
    """Make a draft. `choices` is the cleaned data of the kind's form; `fields` are Study's."""
    study = Study(name=name, **defaults(KINDS[kind]) | fields)
    with making(study):
        KINDS[kind].fill(study, choices)
        if not study.items.exists():
            raise UserError("That choice has no photos to show; choose other runs or categories.")
        lifecycle.plan_tasks(study)
    study.log("Created the study.", author)
    return study


def create_from_options(name: str, kind: str = "rating", /, **given: Any) -> Study:
    """Make a draft as the browser would, with `given` in place of the forms' initial values."""
    blank = Study(**defaults(KINDS[kind]))
    material = KINDS[kind].form(initial=given)
    settings = SettingsForm(initial={**given, "name": name}, instance=blank, kind=KINDS[kind])
    known = [*material.fields, *settings.fields]
    if unknown := given.keys() - known:
        raise UserError(f"A {kind} study has no “{min(unknown)}”; it has {', '.join(known)}.")
    fields = cleaned(SettingsForm(values(settings), instance=blank, kind=KINDS[kind]))
    choices = cleaned(KINDS[kind].form(values(material)))
    return create_study(kind=kind, choices=choices, **fields)


def values(form: forms.BaseForm) -> Mapping[str, Any]:
    return {field.name: field.value() for field in form}


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise UserError(f"{name}: {errors[0]}" if name in form.fields else str(errors[0]))
    return form.cleaned_data


def open_default_study() -> Study:
    """The study that `iconic start` offers: a new one only if none covers the categories."""
    categories = list(ArmsForm().initial["categories"])
    launched = Study.objects.filter(kind="rating", imported=False, simulated=False).exclude(
        opened=None
    )
    for study in launched.prefetch_related("categories"):
        if {one.name for one in categories} <= {one.name for one in study.categories.all()}:
            return study
    name = "Sample study" if all(one.is_sample for one in categories) else "My study"
    study = create_from_options(
        unused_name(name, set(Study.objects.values_list("name", flat=True)))
    )
    lifecycle.open_study(study)
    return study


def find_study(name: str) -> Study:
    if study := Study.objects.filter(name=name.strip()).first():
        return study
    names = list(Study.objects.values_list("name", flat=True))
    closest = ", ".join(f"“{other}”" for other in get_close_matches(name, names, n=5, cutoff=0))
    advice = f"the closest are {closest}" if names else "make one with `iconic study create`"
    raise UserError(f"There is no study “{name}”; {advice}.")
