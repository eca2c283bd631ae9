"""Choosing what a study compares: each arm is a label and a finished run for each category."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django import forms

from pipeline.methods import METHODS
from pipeline.models import Category, Run

Runs = dict[int, Run]  # by category id
MOST_ARMS = 10  # as many as a chart has colours


def available_arms(runs: Iterable[Run]) -> dict[str, Runs]:
    """Each method's latest runs under its name, then each of its settings if it had several."""
    by_method: dict[str, list[Run]] = {name: [] for name in METHODS}
    for run in sorted(runs, key=lambda run: run.pk):
        by_method.setdefault(run.method, []).append(run)
    arms = {}
    for method, its_runs in by_method.items():
        if its_runs:
            arms[method] = {run.category_id: run for run in its_runs}
            arms |= settings_apart(method, its_runs)
    return arms


def settings_apart(method: str, runs: list[Run]) -> dict[str, Runs]:
    """Group one method's runs under labels that name only what differs, as "full (seed=1)"."""
    settings = [{**run.parameters, "seed": run.seed, "version": run.version} for run in runs]
    names = dict.fromkeys(name for setting in settings for name in setting)
    varied = [name for name in names if len({str(one.get(name)) for one in settings}) > 1]
    arms: dict[str, Runs] = defaultdict(dict)
    for run, setting in zip(runs, settings, strict=True) if varied else ():
        described = ", ".join(f"{name}={setting.get(name)}" for name in varied)
        arms[f"{method} ({described[:95]})"][run.category_id] = run
    return arms


class ArmsForm(forms.Form):
    """Cleans to `categories`, and `arms`: for each label, its run in each of them."""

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
        help_text="A method's name alone stands for its latest runs.",
        error_messages={"required": "Choose a method. If none has finished a run, run one first."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        finished = Run.objects.done().defer("details", "inputs", "stage_times")
        self.arms = available_arms(filter(self.accepts, finished))
        covered = {category for runs in self.arms.values() for category in runs}
        categories: Any = self.fields["categories"]
        categories.queryset = Category.objects.filter(pk__in=covered)
        methods: Any = self.fields["methods"]
        methods.choices = [(label, label) for label in self.arms]
        known = "; ".join(self.arms).replace("%", "%%") or "none yet"
        methods.error_messages["invalid_choice"] = (
            f"“%(value)s” has no finished run to show. These have: {known}."
        )
        self.suggest(list(categories.queryset))

    def accepts(self, run: Run) -> bool:
        return True

    def suggest(self, categories: list[Category]) -> None:
        """Start from the methods that ran widely, and the categories that have all of them."""
        run = str(self.initial.get("run", ""))[:18]
        of_run = Category.objects.filter(runs=int(run)) if run.isdecimal() else []
        named = self.initial.get("categories") or list(of_run)
        pool = named or [one for one in categories if not one.is_sample] or categories
        reach = {
            label: sum(category.pk in runs for category in pool)
            for label, runs in self.arms.items()
            if label == next(iter(runs.values())).method
        }
        widest = max(reach.values(), default=0)
        wide = [label for label in reach if reach[label] >= (widest if named else widest / 2)]
        methods = self.initial.get("methods") or wide
        arms = [self.arms[label] for label in methods if label in self.arms]
        complete = [one for one in pool if all(one.pk in runs for runs in arms)]
        self.initial = {**self.initial, "methods": methods, "categories": named or complete or pool}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if len(data["methods"]) > MOST_ARMS:
            raise forms.ValidationError(f"A study can compare up to {MOST_ARMS} methods.")
        data["arms"] = {
            label: [self.run_of(label, category) for category in data["categories"]]
            for label in data["methods"]
        }
        return data

    def run_of(self, label: str, category: Category) -> Run:
        if category.pk not in self.arms[label]:
            raise forms.ValidationError(
                f"“{label}” has no finished run on “{category}”. Run it, or leave one of them out."
            )
        return self.arms[label][category.pk]
