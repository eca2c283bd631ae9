"""The study of Tezuka and Maeda (2010): the top of each ranking, pooled and judged blind."""

import csv
import re
from typing import Any

from django import forms

from evaluation.kinds.grid.comparing import ComparingKind
from evaluation.kinds.ranking import report
from evaluation.kinds.ranking.precision import CUTOFFS
from evaluation.models import Study
from evaluation.results import Output, Results
from evaluation.studies.arms import ArmsForm
from pipeline.methods import METHODS
from pipeline.models import Category, Photo, Run
from pipeline.names import ALL_CATEGORIES

DEEPEST = 100


class RankingForm(ArmsForm):
    depth = forms.IntegerField(
        label="Depth (k)",
        initial=DEEPEST,
        min_value=1,
        max_value=DEEPEST,
        help_text="How many photos to take from the top of each ranking.",
    )
    groups = forms.CharField(
        max_length=100_000,
        required=False,
        widget=forms.Textarea(attrs={"placeholder": "wildflowers: daisy, iris\nspices: cumin"}),
        help_text="Optional: a line for each group, which gets results of its own. A category "
        "that is not named here stays in the group set on its page.",
    )

    def accepts(self, run: Run) -> bool:
        return run.method not in METHODS or METHODS[run.method].ranks

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if not self.errors:
            data["groups"] = read_groups(data["groups"], list(data["categories"]))
        return data


def read_groups(text: str, categories: list[Category]) -> dict[str, str]:
    """Give the group of each category named in "group: category, category; group: ..."."""
    known = {category.name for category in categories}
    groups: dict[str, str] = {}
    for line in filter(str.strip, re.split(r"[;\r\n]", text)):
        group, colon, members = (part.strip() for part in line.partition(":"))
        if not colon or group in ("", ALL_CATEGORIES) or len(group) > 200:
            raise forms.ValidationError(
                {"groups": f"Write “{line[:50].strip()}” as a short name, a colon and categories."}
            )
        for name in filter(
            None, map(str.strip, next(csv.reader([members], skipinitialspace=True)))
        ):
            if name not in known:
                raise forms.ValidationError(
                    {"groups": f"“{name}” is not among the chosen categories; choose or remove it."}
                )
            if groups.setdefault(name, group) != group:
                raise forms.ValidationError({"groups": f"“{name}” is in two groups; keep one."})
    return groups


class Ranking(ComparingKind):
    name = "ranking"
    title = "Compare rankings"
    summary = "Raters judge the top of each method's ranking, for its precision at 10 to 100."
    form = RankingForm
    defaults = {"quota": 5}  # It shows ten times as many photos as a study of picks.
    page_size = 60
    tested = CUTOFFS[0]
    instructions = (
        "Click on every photo that is a typical picture of the category “{category}”: one that "
        "would show someone what it usually looks like."
    )
    results_url = "evaluation:ranking-results"

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        study.options["depth"] = choices["depth"]
        super().fill(study, choices)
        for name, group in choices["groups"].items():
            study.categories.filter(name=name).update(group=group)

    def photos_of(self, run: Run, choices: dict[str, Any]) -> list[Photo]:
        layouts = run.layouts.select_related("photo").order_by("rank")
        return [layout.photo for layout in layouts[: choices["depth"]]]

    def outputs(self) -> list[Output]:
        return report.OUTPUTS

    def describe(self, results: Results) -> str:
        return report.analysis(results)
