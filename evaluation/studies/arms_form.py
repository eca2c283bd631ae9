"""The form that chooses arms, for any kind that compares methods."""

from typing import Any

from django import forms

from evaluation.studies.arms import Runs, available_arms, categories_of, choose_arms, suggest_arms
from pipeline.errors import UserError
from pipeline.models import Category, Run
from pipeline.names import Spellings
from pipeline.wording import counted


def described(label: str, runs: Runs) -> str:
    """An upload is offered with its file, its date and how much it covers."""
    run = next(iter(runs.values()))
    if not run.is_uploaded:
        return label
    day = f"{run.created:%Y-%m-%d}"
    version = run.version if day in run.version else f"{run.version}, {day}"  # the first release's
    which = " (latest)" if label == run.method else ""
    return f"{run.method}{which}: {version}, {counted(len(runs), 'categor', 'y,ies')}"


class ArmsForm(forms.Form):
    """Its cleaned data has the choice as `arms`."""

    categories = forms.ModelMultipleChoiceField(
        Category.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose a category. If none has a finished run, run a method first.",
            "invalid_choice": "One of those categories has no finished run; run a method on it.",
        },
    )
    methods = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        help_text="A method's name alone stands for its latest runs, or its latest upload.",
        error_messages={"required": "Choose a method. If none has finished a run, run one first."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.available = available_arms(self.accepts)
        categories: Any = self.fields["categories"]
        categories.queryset = categories_of(self.available)
        methods: Any = self.fields["methods"]
        methods.choices = [
            (label, described(label, runs)) for label, runs in self.available.items()
        ]
        known = "; ".join(self.available).replace("%", "%%") or "none yet"
        methods.error_messages["invalid_choice"] = (
            f"“%(value)s” has no finished run to show. These have: {known}."
        )
        self.initial = {**self.initial, **self.suggestion()}

    def accepts(self, run: Run) -> bool:
        return True

    def suggestion(self) -> dict[str, Any]:
        run = str(self.initial.get("run", ""))[:18]
        of_run = Category.objects.filter(runs=int(run)) if run.isdecimal() else []
        named = self.initial.get("categories") or list(of_run)
        labels = Spellings(self.available)
        asked = [labels.find(label) or label for label in self.initial.get("methods", ())]
        categories, methods = suggest_arms(self.available, named, list(dict.fromkeys(asked)))
        return {"categories": categories, "methods": methods}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                data["arms"] = choose_arms(
                    self.available, list(data["categories"]), data["methods"]
                )
            except UserError as error:
                raise forms.ValidationError(str(error)) from error
        return data
