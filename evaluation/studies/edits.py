"""What an admin changed on the settings page, which may have been drawn long before."""

from copy import copy
from typing import Any, cast

from django import forms
from django.core import signing
from django.http import QueryDict

from evaluation.kinds import kind_of
from evaluation.models import Study
from evaluation.studies.forms import SettingsForm
from evaluation.studies.settings import (
    SETTINGS,
    StudySettings,
    is_fixed,
    is_same,
    tidied,
    too_late,
)


class Edit:
    """The admin's changes, laid over the settings as they are stored now.

    The page carries the values that it showed, so a field that was left alone is no change,
    whatever another tab has done to it since.
    """

    def __init__(self, study: Study, posted: QueryDict | None = None) -> None:
        self.study = study
        self.fields = SettingsForm(instance=study, kind=kind_of(study)).fields
        del self.fields["wording"]  # it has a page of its own
        self.editable = tuple(name for name in self.fields if not is_fixed(study, name))
        shown = self.read_shown(posted) if posted else {}
        typed = {name: self.read(name, posted) for name in shown} if posted else {}
        self.typed = {
            name: value
            for name, value in typed.items()
            if self.differs(name, value, shown[name])
            and self.differs(name, value, self.stored[name])
        }
        self.late = [name for name in self.typed if name not in self.editable]
        self.form = SettingsForm(
            self.stored | self.typed if posted else None,
            instance=copy(study),  # a refused form must not alter the page's heading
            kind=kind_of(study),
            only=self.editable,
        )
        for name in self.typed.keys() & self.editable:
            if not is_same(shown[name], self.stored[name]):
                self.form.add_error(name, self.conflict(name))

    @property
    def stored(self) -> dict[str, Any]:
        return {name: tidied(getattr(self.study, name)) for name in SETTINGS}

    @property
    def changes(self) -> StudySettings:
        """Those of a valid form that are not too late."""
        cleaned = self.form.cleaned_data
        return cast(StudySettings, {name: cleaned[name] for name in self.typed if name in cleaned})

    def shown(self) -> str:
        """For the page's hidden field of this name."""
        return signing.dumps({name: self.stored[name] for name in self.editable}, compress=True)

    def read_shown(self, posted: QueryDict) -> dict[str, Any]:
        try:
            shown = signing.loads(posted.get("shown", ""))
        except signing.BadSignature:  # a page from before an upgrade, or a change of secret key
            shown = {name: value for name, value in self.stored.items() if name in posted}
        return {name: shown[name] for name in self.fields if name in shown}

    def read(self, name: str, posted: QueryDict) -> Any:
        return tidied(self.fields[name].widget.value_from_datadict(posted, {}, name))

    def differs(self, name: str, typed: Any, value: Any) -> bool:
        field = self.fields[name]
        try:
            return not is_same(field.to_python(typed), field.to_python(value))
        except forms.ValidationError:
            return True

    def conflict(self, name: str) -> str:
        now = self.in_words(name, self.stored[name])
        return f"Save again to replace what was set since this page was loaded: “{now}”"

    def in_words(self, name: str, value: Any) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        labels = dict(getattr(self.fields[name], "choices", ()))
        values = value if isinstance(value, list) else [value]
        return ", ".join(str(labels.get(one, one)) for one in values if one is not None)

    def why_late(self) -> str:
        advice = " The overview can still raise the quota." if "quota" in self.late else ""
        return too_late(self.study, self.late) + advice

    def late_values(self) -> list[tuple[Any, str]]:
        """The label of each setting that the opening has fixed, and what was typed for it."""
        return [(self.fields[one].label, self.in_words(one, self.typed[one])) for one in self.late]
