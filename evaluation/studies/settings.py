"""A study's settings, and changing them."""

from collections.abc import Iterable
from copy import copy
from typing import Any, TypedDict

from django.core.exceptions import ValidationError

from evaluation.crowd import slots
from evaluation.kinds import Kind, kind_of
from evaluation.languages.offered import find_language
from evaluation.languages.texts import english
from evaluation.models import Flag, Listing, Study
from evaluation.studies import wording
from evaluation.studies.saving import require_unused
from pipeline.errors import UserError
from pipeline.names import tidied_text
from pipeline.wording import listed

CONSENT = english("consent")
# What raters were told, and how they are judged, must be the same for all of them.
OPEN_TO_CHANGE = ("name", "lease_minutes", "recruiting", "completion_code", "completion_url")
LABELS = {
    "completion_url": "Completion address",
    "lease_minutes": "Minutes to answer a page",
    "recruiting": "Raters come from",
    "practice": "Start with a practice page",
    "instruction_checks": "Ask instruction checks",
    "check_pages": "Mix in pairs with a known answer",
    "least_seconds": "Least seconds a photo",
    "rules": "Exclude raters automatically",
}


class StudySettings(TypedDict, total=False):
    """Values for the fields of Study that an admin may set."""

    name: str
    quota: int
    pages_per_rater: int | None
    lease_minutes: float
    recruiting: str
    completion_code: str
    completion_url: str
    language: str
    wording: dict[str, str]  # changes to the study's own texts, by name
    consent: str
    instructions: str
    practice: bool
    instruction_checks: bool
    check_pages: bool
    least_seconds: float
    rules: list[str]


SETTINGS = tuple(StudySettings.__annotations__)


def blank_study(kind: Kind[Any, Any, Any]) -> Study:
    """An unsaved study with a kind's default settings."""
    fields = {"consent": CONSENT, "instructions": kind.instructions} | kind.defaults
    return Study(kind=kind.name, **fields)


def label_of(setting: str, kind: Kind[Any, Any, Any]) -> str:
    if setting == "quota":
        return kind.quota_label
    return LABELS.get(setting, setting.replace("_", " ").capitalize())


def labels_of(study: Study, settings: Iterable[str]) -> list[str]:
    """What a sentence calls these settings."""
    return [label_of(name, kind_of(study)).lower() for name in settings]


def tidied(value: Any) -> Any:
    return tidied_text(value) if isinstance(value, str) else value


def is_same(one: Any, other: Any) -> bool:
    """Whether two values of a setting mean the same. The first release stored text untidied."""
    if isinstance(one, list) and isinstance(other, list):
        return set(one) == set(other)
    return tidied(one) == tidied(other)


def checked(study: Study, name: str, value: Any) -> Any:
    """A value as it is stored."""
    field: Any = Study._meta.get_field(name)
    value = tidied(value)
    if name == "language":
        return find_language(str(value)).code
    if isinstance(value, str) and field.max_length and len(value) > field.max_length:
        raise UserError(f"{name}: Write at most {field.max_length:,} characters.")
    try:
        return field.clean(value, study)
    except ValidationError as error:
        raise UserError(f"{name}: {error.messages[0]}") from None


def apply_settings(study: Study, settings: StudySettings) -> None:
    """Put the values on a study, without saving it. UserError names one that cannot be."""
    for name, value in settings.items():
        if name not in SETTINGS:
            raise UserError(f"A study has no setting “{name}”; it has {', '.join(SETTINGS)}.")
        if name != "wording":
            setattr(study, name, checked(study, name, value))
    study.wording = wording.reworded(study, settings.get("wording", {}))  # in the new language
    wording.require_distinct_check_words(study)
    if unknown := set(study.rules) - set(Flag.values):
        raise UserError(f"There is no rule “{min(unknown)}”; choose from {', '.join(Flag.values)}.")
    if not study.imported and not (study.consent and study.instructions):
        raise UserError("Raters need a consent text and instructions; write both.")
    if settings.get("practice") and not kind_of(study).offers_practice:
        raise UserError(f"A {study.kind} study has no practice page.")
    if study.check_pages and not kind_of(study).has_check_pages:
        raise UserError(f"A {study.kind} study has no check pages; give photos known answers.")


def configure_study(study: Study, settings: StudySettings, author: str = "") -> list[str]:
    """Save the given settings and nothing else, and name those that changed.

    So a late request cannot undo an opening. A refusal leaves `study` as it is stored.
    """
    with slots.locked(study):
        study.refresh_from_db()
        wanted = copy(study)
        apply_settings(wanted, settings)
        changed = [
            name for name in SETTINGS if not is_same(getattr(wanted, name), getattr(study, name))
        ]
        if fixed := [name for name in changed if is_fixed(study, name)]:
            raise UserError(too_late(study, fixed))
        reworded = wording.changed_keys(study.wording, wanted.wording)
        if fixed := [key for key in reworded if wording.is_fixed(study, key)]:
            raise UserError(
                f"“{study}” has been opened, so it is too late to reword {listed(fixed)}."
            )
        wording.require_used(wanted, wanted.wording.keys() & reworded)
        if {"completion_code", "completion_url"} & set(changed) and Listing.published(study):
            raise UserError(
                "Prolific fixed the code and the way back when the study was published."
            )
        if "name" in changed:
            require_unused(wanted.name)
        wanted.save(update_fields=changed)
        study.refresh_from_db()
        if "quota" in changed:
            study.tasks.exclude(quota=0).update(quota=study.quota)
        if changed:
            study.log(f"Changed settings: {', '.join(labels_of(study, changed))}.", author)
        for key in reworded:
            now = f"“{study.wording[key]}”" if key in study.wording else "the standard text"
            study.log(f"Reworded {key} to {now}.", author)
    return changed


def is_fixed(study: Study, setting: str) -> bool:
    """Of the wording, only some texts are."""
    return not study.is_draft and setting not in (*OPEN_TO_CHANGE, "wording")


def too_late(study: Study, settings: list[str]) -> str:
    labels = listed([f"“{label_of(name, kind_of(study))}”" for name in settings])
    return f"“{study}” has been opened, so it is too late to change {labels}."
