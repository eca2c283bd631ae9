"""Making a study from the options of a command or the API, which its forms parse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from django import forms

from evaluation.kinds import KINDS, Kind, MaterialFiles, find_kind
from evaluation.models import Study
from evaluation.models.pools import WHOLE_POOL
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies.arms import left_out
from evaluation.studies.create import create_study
from evaluation.studies.forms import SettingsForm, cleaned
from evaluation.studies.settings import StudySettings, apply_settings, blank_study
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.models import Category, Run
from pipeline.models.photos import own_or_sample
from pipeline.reporting import Report, unreported
from pipeline.storage.keeping import keeping_files


@dataclass(frozen=True)
class Options:
    """What a user asked of a new study, as they wrote it. None leaves a default."""

    categories: Sequence[str] | None = None
    methods: Sequence[str] | None = None
    raters: int | None = None
    pages: int | None = None
    recruiting: str | None = None
    questions: Sequence[str] | None = None
    fields: Sequence[tuple[str, str]] = ()  # any others of its forms; one of a list recurs

    def given(self, kind_name: str, *, has_images: bool = False) -> dict[str, Any]:
        """The values that take the place of the forms' initial ones."""
        kind = find_kind(kind_name)
        named = {
            "categories": self.categories and find_categories(list(self.categories)),
            "methods": self.methods and list(dict.fromkeys(self.methods)),
            "quota": self.raters,
            "pages_per_rater": self.pages,
            "recruiting": self.recruiting,
            "questions": self.questions,
        }
        given = {name: value for name, value in named.items() if value is not None}
        given |= read_fields(self.fields, kind)
        if given.get("take") == WHOLE_POOL and "methods" in given:
            raise UserError("A whole pool needs no run; name no method.")
        if has_images and given.keys() & {"categories", "methods"}:
            raise UserError("The images bring their own models; name no method or category.")
        if kind.files_form and not has_images and not Run.objects.done().exists():
            raise UserError(
                "There is nothing to compare; give models' images, or run some methods."
            )
        return given


def read_fields(pairs: Sequence[tuple[str, str]], kind: Kind) -> dict[str, Any]:
    fields = {**SettingsForm.base_fields, **kind.form().fields}
    given: dict[str, Any] = {}
    for name, value in pairs:
        field = fields.get(name)
        if name == "categories":
            given.setdefault(name, []).extend(find_categories([value]))
        elif name.startswith("wording."):
            given.setdefault("wording", {})[name.removeprefix("wording.")] = value
        elif isinstance(field, forms.MultipleChoiceField) or name == "questions":
            given.setdefault(name, []).append(value)
        elif isinstance(field, forms.BooleanField):
            given[name] = read_switch(name, value)
        else:
            given[name] = value
    return given


def read_switch(name: str, value: str) -> bool:
    if value.lower() not in ("yes", "true", "1", "no", "false", "0"):
        raise UserError(f"{name} takes yes or no, not “{value}”.")
    return value.lower() in ("yes", "true", "1")


def passed_over(labels: Sequence[str], given: dict[str, Any]) -> list[str]:
    """Sentences on the categories that a study of these arms lacks, unless its user chose them."""
    if not labels or given.keys() & {"categories", "run"}:
        return []
    return left_out(labels, own_or_sample(Category.objects.all()))


def create_from_options(name: str, kind_name: str = DEFAULT_KIND, /, **given: Any) -> Study:
    """Make a draft, with `given` in place of the forms' initial values."""
    kind = find_kind(kind_name)
    settings, chosen = parse_options(name, kind, kind.form, given)
    return create_study(kind, kind.choices(chosen), settings)


def create_from_picks(
    name: str, kind_name: str, given: dict[str, Any], say: Callable[[str], None]
) -> Study:
    """Likewise, saying first what the study will take."""
    kind = find_kind(kind_name)
    settings, chosen = parse_options(name, kind, kind.form, given)
    return create_with_estimate(kind, kind.choices(chosen), settings, say)


def create_with_estimate(
    kind: Kind, choices: Any, settings: StudySettings, say: Callable[[str], None]
) -> Study:
    say(estimate_of(kind, choices, settings))
    return create_study(kind, choices, settings)


def estimate_of(kind: Kind, choices: Any, settings: StudySettings) -> str:
    apply_settings(unsaved := blank_study(kind), settings)
    return kind.estimate(unsaved, choices)


@keeping_files()
def create_from_files(
    name: str,
    kind_name: str,
    files: MaterialFiles,
    given: dict[str, Any],
    report: Report = unreported,
    say: Callable[[str], None] = lambda summary: None,
) -> Study:
    """Likewise. No file is read until the options are sound, nor stored before `say` is called."""
    kind = find_kind(kind_name)
    settings, chosen = parse_options(name, kind, files_form_of(kind), given)
    with kind.choices_from_files(chosen, files, report, say) as choices:
        return create_with_estimate(kind, choices, settings, say)


def files_form_of(kind: Kind) -> type[forms.Form]:
    if not kind.files_form:
        kinds = " or ".join(one.name for one in KINDS.values() if one.files_form)
        raise UserError(
            f"A {kind.name} study is not made from models' images; choose the kind {kinds}."
        )
    return kind.files_form


def parse_options(
    name: str, kind: Kind, kind_form: type[forms.Form], given: dict[str, Any]
) -> tuple[StudySettings, dict[str, Any]]:
    """The settings, and the cleaned data of the kind's form."""
    material = kind_form(initial=given)
    form = SettingsForm(initial={**given, "name": name}, instance=blank_study(kind), kind=kind)
    known = [*material.fields, *form.fields, *getattr(material, "shorthands", ())]
    if unknown := given.keys() - known:
        raise UserError(f"A {kind.name} study has no “{min(unknown)}”; it has {', '.join(known)}.")
    form = SettingsForm(values(form), instance=blank_study(kind), kind=kind)
    return cast(StudySettings, cleaned(form)), cleaned(kind_form(values(material)))


def values(form: forms.BaseForm) -> Mapping[str, Any]:
    return {field.name: field.value() for field in form}
