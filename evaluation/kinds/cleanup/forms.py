"""Choosing the photos of a clean-up."""

from dataclasses import dataclass
from typing import Any, Literal

from django import forms
from django.db.models import QuerySet

from evaluation.kinds.grid.labels import DEFAULT_RULE
from evaluation.stats.consensus import RULES
from evaluation.studies.arms import Arms, arm_label
from evaluation.studies.arms_form import ArmsForm
from pipeline.errors import UserError
from pipeline.models import Layout, Photo, Run

MOST_PHOTOS = 100_000


def check_photo_count(photos: int) -> None:
    if not 1 <= photos <= MOST_PHOTOS:
        raise UserError(f"Take between 1 and {MOST_PHOTOS:,} photos a category.")


@dataclass(frozen=True)
class CleanupChoices:
    arms: Arms
    take: Literal["clusters", "ranking"] = "clusters"
    photos: int = 500  # at most, from each run
    consensus: str = DEFAULT_RULE

    def __post_init__(self) -> None:
        check_photo_count(self.photos)
        if self.consensus not in RULES:
            raise UserError(f"The consensus must be {' or '.join(RULES)}.")

    def taken(self, run: Run) -> QuerySet[Layout]:
        layouts = run.layouts.order_by("rank")
        if self.take == "clusters" and run.clusters.filter(size__gt=1).exists():
            layouts = layouts.filter(cluster__rank__isnull=False)
        if self.take == "clusters" and run.words:
            layouts = layouts.exclude(fate=Layout.Fate.DROPPED)  # they do not show the words
        return layouts[: self.photos]

    def photos_of(self, run: Run) -> list[Photo]:
        return [layout.named_photo for layout in self.taken(run).select_related("photo")]


def photos_field(initial: int, help_text: str) -> forms.IntegerField:
    label = "Most photos a category"
    return forms.IntegerField(
        label=label, initial=initial, min_value=1, max_value=MOST_PHOTOS, help_text=help_text
    )


class CleanupForm(ArmsForm):
    """Cleans like `ArmsForm`. A `run` stands in for the categories and methods."""

    takes_shortlist = False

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
        initial=CleanupChoices.take,
        help_text="A method that makes no clusters gives its ranking either way.",
    )
    photos = photos_field(CleanupChoices.photos, "The best ranked are taken, from each method.")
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
        if not run.picks().exists():
            raise forms.ValidationError(
                f"Run {run.pk}, {run}, has no picks to clean up; choose another run."
            )
        label = arm_label(run) if run.has_other_words else run.method
        return self.cleaned_data | {"arms": Arms([run.category], {label: [run]})}
