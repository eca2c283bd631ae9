"""The form that chooses arms, for any kind that compares methods."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from django import forms

from evaluation.studies.arms import Runs, available_arms, categories_of, choose_arms, suggest_arms
from evaluation.studies.shortlist_arm import shortlist_arm
from pipeline.errors import UserError
from pipeline.models import Category, Run
from pipeline.names import Spellings
from pipeline.views.category_field import CategoriesField
from pipeline.views.numbers import number
from pipeline.wording import counted

LONGEST_IN_A_COLUMN = 20


def described(label: str, runs: Runs) -> str:
    """An upload is offered with its file, its date and how much it covers."""
    run = next(iter(runs.values()))
    if not run.is_uploaded:
        return label
    day = f"{run.created:%Y-%m-%d}"
    version = run.version if day in run.version else f"{run.version}, {day}"  # the first release's
    which = " (latest)" if label == run.label else ""
    return f"{run.label}{which}: {version}, {counted(len(runs), 'categor', 'y,ies')}"


class MethodChoices(forms.CheckboxSelectMultiple):
    """A long label gets a row of its own."""

    def create_option(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(*args, **kwargs)
        option["attrs"]["data-wide"] = len(option["label"]) > LONGEST_IN_A_COLUMN
        return option


class ArmsForm(forms.Form):
    """Its cleaned data has the choice as `arms`."""

    takes_shortlist = True

    categories = CategoriesField(
        Category.objects.none(),
        error_messages={
            "required": "Choose a category. If none has a finished run, run a method first.",
            "invalid_choice": "One of those categories has no finished run; run a method on it.",
        },
    )
    methods = forms.MultipleChoiceField(
        widget=MethodChoices,
        help_text="A method's name alone stands for its latest runs, or its latest upload.",
        error_messages={"required": "Choose a method. If none has finished a run, run one first."},
    )
    latest_upload = forms.IntegerField(required=False, widget=forms.HiddenInput)  # a run's id

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.available = available_arms(self.accepts)
        if self.takes_shortlist:
            self.available |= shortlist_arm(self.available)
        categories: Any = self.fields["categories"]
        categories.queryset = categories_of(self.available)
        methods: Any = self.fields["methods"]
        methods.choices = [
            (label, described(label, runs)) for label, runs in self.available.items()
        ]
        self.fields["latest_upload"].initial = self.newest_upload(self.available)
        # A command may give the latest upload by its version too, but a page offers it once.
        methods.widget.choices = [pair for pair in methods.choices if not self.is_alias(pair[0])]
        labels = "; ".join(self.available)
        known = labels.replace("%", "%%") or "none yet"
        methods.error_messages["invalid_choice"] = (
            f"“%(value)s” has no finished run to show. These have: {known}."
        )
        if self.available:
            methods.error_messages["required"] = f"Choose a method. These have picks: {labels}."
        self.initial = {**self.initial, **self.suggestion()}

    def accepts(self, run: Run) -> bool:
        return True

    def newest_upload(self, labels: Iterable[str]) -> int:
        runs = (run for label in labels for run in self.available[label].values())
        return max((run.pk for run in runs if run.is_uploaded), default=0)

    def is_alias(self, label: str) -> bool:
        run = next(iter((runs := self.available[label]).values()))
        return run.is_uploaded and label != run.label and runs == self.available.get(run.label)

    def suggestion(self) -> dict[str, Any]:
        of_run = Category.objects.filter(runs=number(str(self.initial.get("run", ""))))
        named = self.initial.get("categories") or list(of_run)
        labels = Spellings(self.available)
        asked = [labels.find(label) or label for label in self.initial.get("methods", ())]
        categories, methods = suggest_arms(self.available, named, list(dict.fromkeys(asked)))
        return {"categories": categories, "methods": methods}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            seen = data["latest_upload"]
            if seen is not None and self.newest_upload(data["methods"]) > seen:
                sent: Any = copy(self.data)
                sent["latest_upload"] = self.newest_upload(self.available)
                self.data = sent
                raise forms.ValidationError(
                    "Picks were uploaded again since this form was opened; check the methods."
                )
            try:
                data["arms"] = choose_arms(
                    self.available, list(data["categories"]), data["methods"]
                )
            except UserError as error:
                raise forms.ValidationError(str(error)) from error
        return data
