"""Choosing the photos of a labeling study."""

from typing import Any

from django import forms

from evaluation.kinds.grid.labels import DEFAULT_RULE
from evaluation.models import Study
from evaluation.studies.arms import ArmsForm
from pipeline.models import Box, Category, Run

MOST_PHOTOS = 100_000


def photos_field(initial: int, help_text: str) -> forms.IntegerField:
    label = "Most photos a category"
    return forms.IntegerField(
        label=label, initial=initial, min_value=1, max_value=MOST_PHOTOS, help_text=help_text
    )


class CleanupForm(ArmsForm):
    """Cleans like `ArmsForm`. A `run` stands in for the categories and methods."""

    run = forms.ModelChoiceField(
        Run.objects.done().select_related("category"),
        required=False,
        error_messages={"invalid_choice": "There is no finished run with that number."},
    )
    take = forms.ChoiceField(
        label="Photos",
        choices=[
            ("clusters", "Every photo in its clusters"),
            ("ranking", "The top of its ranking"),
        ],
        initial="clusters",
        help_text="A method that makes no clusters gives its ranking either way.",
    )
    photos = photos_field(500, "The best ranked are taken, from each method.")
    consensus = forms.ChoiceField(
        choices=[
            (DEFAULT_RULE, "Dawid-Skene: careful raters count for more"),
            ("majority", "Majority: every rater counts alike"),
        ],
        initial=DEFAULT_RULE,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not kwargs.get("initial", {}).get("methods"):
            self.initial["methods"] = self.initial["methods"][:1]
        if chosen := str(self.data.get("run") or self.initial.get("run") or ""):
            del self.fields["categories"], self.fields["methods"]
            field: Any = self.fields["run"]
            field.required, field.empty_label = True, None
            known = chosen.isdecimal() and len(chosen) < 19
            field.queryset = field.queryset.filter(pk=int(chosen) if known else None)
        else:
            self.fields["run"].widget = forms.HiddenInput()

    def clean(self) -> dict[str, Any]:
        if self.errors or not (run := self.cleaned_data["run"]):
            return super().clean()
        return self.cleaned_data | {"categories": [run.category], "arms": {run.method: [run]}}


class BoxesForm(forms.Form):
    categories = forms.ModelMultipleChoiceField(
        Category.objects.filter(pool_size__gt=0),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose a category. If there is none, add photos first."},
    )
    subject = forms.ChoiceField(
        label="Raters draw round",
        choices=[(Box.Subject.OBJECT, "The main object"), (Box.Subject.SKY, "The sky")],
        initial=Box.Subject.OBJECT.value,
        help_text="Sky teaches the composition model what stands out and yet is no object.",
    )
    photos = photos_field(100, "They are drawn at random from its pool.")
    accepted_in = forms.ModelChoiceField(
        Study.objects.filter(kind="cleanup", simulated=False),
        label="Only photos accepted in",
        to_field_name="name",
        required=False,
        empty_label="(any photo of the pool)",
        error_messages={"invalid_choice": "There is no clean-up study of that name."},
    )
    again = forms.BooleanField(label="Include photos that are done already", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["categories"]
        every = list(field.queryset)
        own = [category for category in every if not category.is_sample]
        self.initial = {"categories": own or every, **self.initial}
