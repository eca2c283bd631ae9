"""Choosing the photos of a clean-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django import forms
from django.db.models import Q, QuerySet

from evaluation.kinds.grid.labels import DEFAULT_RULE
from evaluation.models.pools import WHOLE_POOL
from evaluation.stats.consensus import RULES
from evaluation.studies.arms import Arms, arm_label
from evaluation.studies.arms_form import ArmsForm
from pipeline.errors import UserError
from pipeline.methods import weights
from pipeline.models import Category, Layout, Photo, Run
from pipeline.models.photos import own_or_sample
from pipeline.views.numbers import number
from pipeline.vision.networks.sources import DINOV2_SMALL

MOST_PHOTOS = 100_000
LARGEST_POOL = 1_000_000
LOWEST_TARGET = 0.5
POOL_FIELDS = ("precision", "recall", "words", "download")


def check_photo_count(photos: int) -> None:
    if not 1 <= photos <= MOST_PHOTOS:
        raise UserError(f"Take between 1 and {MOST_PHOTOS:,} photos a category.")


def check_consensus(rule: str) -> None:
    if rule not in RULES:
        raise UserError(f"The consensus must be {' or '.join(RULES)}.")


def check_targets(precision: float, recall: float) -> None:
    for name, share in (("precision", precision), ("recall", recall)):
        if not LOWEST_TARGET <= share <= 1:
            raise UserError(f"Give the {name} as a share from {LOWEST_TARGET} to 1, such as 0.9.")


@dataclass(frozen=True)
class PoolChoices:
    """Every photo of some categories, labelled with a model's help."""

    categories: Sequence[Category]
    precision: float = 0.95
    recall: float = 0.90
    words: str = ""  # what the large model looks for at first; else the description or the name
    download: bool = False  # the weights for glances, if they are missing
    consensus: str = DEFAULT_RULE

    def __post_init__(self) -> None:
        check_targets(self.precision, self.recall)
        check_consensus(self.consensus)
        if self.words and len(self.categories) > 1:
            raise UserError("Words describe one category; choose one, or leave them out.")
        for category in self.categories:
            if not category.pool_size:
                raise UserError(f"“{category}” has no photos; add some first.")
        if (photos := sum(category.pool_size for category in self.categories)) > LARGEST_POOL:
            raise UserError(
                f"A clean-up takes up to {LARGEST_POOL:,} photos, and that choice has "
                f"{photos:,}; divide them among several studies."
            )

    def options(self) -> dict[str, Any]:
        names = ("precision", "recall", "words", "download", "consensus")
        return {"take": WHOLE_POOL} | {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class CleanupChoices:
    arms: Arms
    take: Literal["clusters", "ranking"] = "clusters"
    photos: int = 500  # at most, from each run
    consensus: str = DEFAULT_RULE

    def __post_init__(self) -> None:
        check_photo_count(self.photos)
        check_consensus(self.consensus)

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


def target_field(label: str, initial: float, help_text: str) -> forms.FloatField:
    widget = forms.NumberInput({"min": LOWEST_TARGET, "max": 1})
    return forms.FloatField(label=label, initial=initial, help_text=help_text, widget=widget)


class TargetsForm(forms.Form):
    precision = target_field(
        "Precision", PoolChoices.precision, "The share of accepted photos that must belong."
    )
    recall = target_field(
        "Recall", PoolChoices.recall, "The share of those that belong which must be accepted."
    )


class CleanupForm(ArmsForm):
    """Cleans like `ArmsForm`. A `run` stands in for the categories and methods."""

    takes_shortlist = False
    layout = "evaluation/kinds/cleanup/form.html"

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
            (WHOLE_POOL, "The whole pool, with a model’s help"),
        ],
        initial=CleanupChoices.take,
        help_text="A method that makes no clusters gives its ranking. A whole pool needs no run.",
    )
    photos = photos_field(CleanupChoices.photos, "The best ranked are taken, from each method.")
    consensus = forms.ChoiceField(
        choices=[
            (DEFAULT_RULE, "Dawid-Skene: careful raters count for more"),
            ("majority", "Majority: every rater counts alike"),
        ],
        initial=DEFAULT_RULE,
    )
    precision, recall = TargetsForm.base_fields["precision"], TargetsForm.base_fields["recall"]
    words = forms.CharField(
        label="What to look for",
        required=False,
        max_length=200,
        help_text="The model starts from these words, or else the category’s description or name.",
    )
    download = forms.BooleanField(
        label=f"Download the model ({DINOV2_SMALL.size}, {DINOV2_SMALL.repository})",
        required=False,
        help_text="Without it, every photo is labelled by eye.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not kwargs.get("initial", {}).get("methods"):
            self.initial["methods"] = self.initial["methods"][:1]
        if chosen := str(self.data.get("run") or self.initial.get("run") or ""):
            del self.fields["categories"], self.fields["methods"]
            field: Any = self.fields["run"]
            field.required, field.empty_label = True, None
            field.queryset = field.queryset.filter(pk=number(chosen))
        else:
            self.fields["run"].widget = forms.HiddenInput()
            self.offer_pools(kwargs.get("initial", {}))
        self.fields["precision"].required = self.fields["recall"].required = False

    @property
    def lacks_weights(self) -> bool:
        return bool(weights.to_download([DINOV2_SMALL]))

    def offer_pools(self, given: dict[str, Any]) -> None:
        """A whole pool needs no run, so any category with photos will do."""
        field: Any = self.fields["categories"]
        with_runs = field.queryset
        offered = Category.objects.filter(Q(pool_size__gt=0) | Q(pk__in=with_runs))
        if given.get("on_page") and not self.available:
            self.initial["take"] = WHOLE_POOL
        if self["take"].value() == WHOLE_POOL:
            field.queryset, self.fields["methods"].required = Category.objects.all(), False
            field.error_messages |= {"required": "Choose a category that has photos."}
            self.initial["categories"] = given.get("categories") or own_or_sample(offered)
        field.widget.choices = list(offered.values_list("pk", "name"))

    def is_stray(self, name: str) -> bool:
        """Of a field that does not suit `take`. A page hides those, so there they do not count."""
        is_changed = self.cleaned_data[name] not in (None, "", False, self.fields[name].initial)
        return is_changed and not self.initial.get("on_page")

    def clean_pools(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.is_stray("photos"):
            raise forms.ValidationError(
                "A whole pool takes every photo; leave out the most photos."
            )
        categories = [data["run"].category] if data["run"] else list(data["categories"])
        given = {name: data[name] for name in POOL_FIELDS if data[name] is not None}
        try:
            return data | {"pools": PoolChoices(categories, consensus=data["consensus"], **given)}
        except UserError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["take"] == WHOLE_POOL:
            return self.clean_pools()
        if not self.errors and (stray := next(filter(self.is_stray, POOL_FIELDS), None)):
            raise forms.ValidationError(f"Only a whole pool has “{stray}”; set take=pool too.")
        if self.errors or not (run := self.cleaned_data["run"]):
            return super().clean()
        if not run.picks().exists():
            raise forms.ValidationError(
                f"Run {run.pk}, {run}, has no picks to clean up; choose another run."
            )
        label = arm_label(run) if run.has_other_words else run.method
        return self.cleaned_data | {"arms": Arms([run.category], {label: [run]})}
