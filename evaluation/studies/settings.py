"""A study's settings, and changing them."""

from typing import Any, TypedDict

from django.core.exceptions import ValidationError

from evaluation.crowd import slots
from evaluation.kinds import Kind, kind_of
from evaluation.models import Flag, Study
from evaluation.studies.lifecycle import require_draft
from evaluation.studies.saving import require_unused
from pipeline.errors import UserError

CONSENT = (
    "This is a research study about pictures. You will look at photos and answer a simple "
    "question about them.\n\n"
    "We record your answers and how long each page takes. If you came through a recruiting "
    "platform or an invitation, we also keep your id there so that your work can be credited. "
    "We do not store your IP address, and results name nobody.\n\n"
    "Taking part is voluntary. You can stop at any time, and ask the researcher to erase your data."
)
# What raters were told, and how they are judged, must be the same for all of them.
OPEN_TO_CHANGE = ("name", "lease_minutes", "recruiting", "completion_code", "completion_url")
LABELS = {
    "completion_url": "Completion address",
    "lease_minutes": "Minutes to answer a page",
    "recruiting": "Raters come from",
    "practice": "Start with a practice page",
    "instruction_checks": "Ask instruction checks",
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
    consent: str
    instructions: str
    practice: bool
    instruction_checks: bool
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


def checked(study: Study, name: str, value: Any) -> Any:
    """A value as it is stored. Text loses its outer spaces and a browser's line endings."""
    field: Any = Study._meta.get_field(name)
    if isinstance(value, str):
        value = value.replace("\r\n", "\n").strip()
        if field.max_length and len(value) > field.max_length:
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
        setattr(study, name, checked(study, name, value))
    if unknown := set(study.rules) - set(Flag.values):
        raise UserError(f"There is no rule “{min(unknown)}”; choose from {', '.join(Flag.values)}.")
    if not study.imported and not (study.consent and study.instructions):
        raise UserError("Raters need a consent text and instructions; write both.")
    if settings.get("practice") and not kind_of(study).practice:
        raise UserError(f"A {study.kind} study has no practice page.")


def configure_study(study: Study, settings: StudySettings, author: str = "") -> None:
    """Save the given settings and nothing else, so that a late request cannot undo an opening."""
    with slots.locked(study):
        study.refresh_from_db()
        if not settings.keys() <= set(OPEN_TO_CHANGE):
            require_draft(study)
        before = {name: getattr(study, name) for name in SETTINGS}
        apply_settings(study, settings)
        changed = [name for name in SETTINGS if getattr(study, name) != before[name]]
        if "name" in changed:
            require_unused(study.name)
        study.save(update_fields=changed)
        if "quota" in changed:
            study.tasks.update(quota=study.quota)
        if changed:
            labels = ", ".join(label_of(name, kind_of(study)).lower() for name in changed)
            study.log(f"Changed settings: {labels}.", author)
