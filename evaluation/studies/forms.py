"""A study's settings, as admins give them in the browser or by command."""

from typing import Any, cast

from django import forms

from evaluation.kinds import Kind
from evaluation.languages.offered import ENGLISH, LANGUAGES, find_language
from evaluation.models import Flag, Study
from evaluation.studies.settings import SETTINGS, StudySettings, label_of
from pipeline.errors import UserError
from pipeline.sources.entries import check_size
from pipeline.views.kept_files import KeptFileField, KeptFileInput


class LanguageField(forms.ChoiceField):
    """A command may name one in any way. Left out, it is English."""

    def to_python(self, value: Any) -> str:
        try:
            return find_language(value or ENGLISH.code).code
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


class WordingField(forms.JSONField):
    """For commands. The browser has a page for it."""

    def prepare_value(self, value: Any) -> Any:
        return value

    def clean(self, value: Any) -> Any:
        return super().clean(value) or {}


class SettingsForm(forms.ModelForm):
    language = LanguageField(
        choices=[(code, language.label) for code, language in LANGUAGES.items()],
        help_text="Of raters' pages. All but English are model-translated, and can be reworded.",
    )
    wording = WordingField(required=False)
    rules = forms.MultipleChoiceField(
        choices=Flag.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Fixed once it opens. Without a rule, a flag only marks a rater for review.",
    )
    completion_url = forms.URLField(
        required=False,
        max_length=500,
        assume_scheme="https",
        help_text="Where raters go at the end. For Connect, paste its redirect URL. "
        "Prolific's is made from the code.",
    )

    class Meta:
        model = Study
        fields = SETTINGS
        help_texts = {
            "pages_per_rater": "Leave it empty to let a rater do every page.",
            "lease_minutes": "After this, the page goes to someone else. A late answer is kept.",
            "completion_code": "Raters see it at the end. It must match the one on your platform.",
            "consent": "Raters read a default text in the study's language, and yours as it is.",
            "instructions": "{category} becomes the category's name. “- ” starts a list item.",
            "practice": "Pictures with right answers, and two attempts.",
            "instruction_checks": "“Choose River”, on pages 1, 2, 5, 10 and so on.",
            "check_pages": "An image against its degraded copy, on up to six extra pages.",
            "least_seconds": "A rater who is quicker on most pages is flagged as a speeder.",
        }
        widgets = {
            "consent": forms.Textarea({"rows": 8}),
            "instructions": forms.Textarea({"rows": 6}),
        }
        error_messages = {"name": {"unique": "A study has that name already; choose another."}}

    def __init__(self, *args: Any, kind: Kind, only: tuple[str, ...] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["consent"].required = self.fields["instructions"].required = True
        for name, field in self.fields.items():
            field.label = label_of(name, kind)
        if not kind.offers_practice:
            del self.fields["practice"]
        if not kind.lists_categories:
            self.fields["instructions"].help_text = "“- ” starts a list item."
        if not kind.has_check_pages:
            del self.fields["check_pages"]
        if only:
            self.fields = {name: self.fields[name] for name in only}

    @property
    def settings(self) -> StudySettings:
        return cast(StudySettings, self.cleaned_data)


class ExampleForm(forms.Form):
    """It is sent along with the settings, so the browser must let it stay empty."""

    prefix = "example"
    use_required_attribute = False

    photo = KeptFileField(
        widget=KeptFileInput({"accept": "image/*", "data-needs": "id_example-caption"}),
        error_messages={"required": "Choose a photo."},
    )
    good = forms.BooleanField(label="It is a good example", required=False)
    caption = forms.CharField(
        label="Why",
        max_length=200,
        error_messages={"required": "Say why it is a good or a bad one."},
    )
    practice = forms.BooleanField(label="Use it on the practice page instead", required=False)

    def clean_photo(self) -> bytes:
        try:
            check_size(self.cleaned_data["photo"].size)
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data["photo"].read()


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """A form's cleaned data, or its first error as a UserError."""
    for name, errors in form.errors.items():
        raise UserError(f"{name}: {errors[0]}" if name in form.fields else str(errors[0]))
    return form.cleaned_data
