"""A study's settings, as admins give them in the browser or by command."""

from typing import Any

from django import forms

from evaluation.kinds.base import Kind
from evaluation.models import Flag, Study
from pipeline.sources.entries import check_size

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


def defaults(kind: Kind) -> dict[str, Any]:
    return {
        "kind": kind.name,
        "consent": CONSENT,
        "instructions": kind.instructions,
    } | kind.defaults


class SettingsForm(forms.ModelForm):
    rules = forms.MultipleChoiceField(
        label="Exclude raters automatically",
        choices=Flag.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Fixed once it opens. Without a rule, a flag only marks a rater for review.",
    )
    completion_url = forms.URLField(
        label="Completion address",
        required=False,
        max_length=500,
        assume_scheme="https",
        help_text="Where raters go at the end. For Connect, paste its redirect URL. "
        "Prolific's is made from the code.",
    )

    class Meta:
        model = Study
        fields = [
            *("name", "quota", "pages_per_rater", "lease_minutes"),
            *("recruiting", "completion_code", "completion_url"),
            *("consent", "instructions", "practice"),
            *("instruction_checks", "least_seconds", "rules"),
        ]
        labels = {
            "lease_minutes": "Minutes to answer a page",
            "recruiting": "Raters come from",
            "practice": "Start with a practice page",
            "instruction_checks": "Ask instruction checks",
            "least_seconds": "Least seconds a photo",
        }
        help_texts = {
            "pages_per_rater": "Leave it empty to let a rater do every page.",
            "lease_minutes": "After this, the page goes to someone else. A late answer is kept.",
            "completion_code": "Raters see it at the end. It must match the one on your platform.",
            "instructions": "{category} becomes the category's name. “- ” starts a list item.",
            "practice": "Drawn pictures with right answers, and two attempts.",
            "instruction_checks": "“Choose River”, on pages 1, 2, 5, 10 and so on.",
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
        self.fields["quota"].label = kind.quota_label
        if not kind.practice:
            del self.fields["practice"]
        if only:
            self.fields = {name: self.fields[name] for name in only}


class ExampleForm(forms.Form):
    photo = forms.FileField(widget=forms.FileInput({"accept": "image/*"}))
    good = forms.BooleanField(label="A rater should tick it", required=False)
    caption = forms.CharField(label="Why", max_length=200)
    practice = forms.BooleanField(label="Use it on the practice page instead", required=False)

    def clean_photo(self) -> bytes:
        check_size(self.cleaned_data["photo"].size)
        return self.cleaned_data["photo"].read()
