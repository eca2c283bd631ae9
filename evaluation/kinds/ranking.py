"""The study of Tezuka and Maeda (2010): the top of each ranking, pooled and judged blind."""

import csv
import re
from math import ceil
from typing import Any

from django import forms

from evaluation.arms import ArmsForm
from evaluation.freezing import freeze_arms
from evaluation.kinds.base import GridKind
from evaluation.models import Study
from evaluation.results import Output, Results
from evaluation.results.ranking import report
from pipeline.models import Category, Photo, Run
from pipeline.models.photos import ALL_CATEGORIES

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
        return not run.built_in or run.built_in.ranks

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


class Ranking(GridKind):
    name = "ranking"
    title = "Compare rankings"
    summary = "Raters judge the top of each method's ranking, for its precision at 10 to 100."
    form = RankingForm
    defaults = {"quota": 5}  # It shows ten times as many photos as a study of picks.
    page_size: int = 60
    instructions = (
        "Click on every photo that is a typical picture of the category “{category}”: one that "
        "would show someone what it usually looks like."
    )
    results_url = "evaluation:ranking-results"

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        study.options["depth"] = choices["depth"]
        freeze_arms(study, choices, lambda run: top_of(run, choices["depth"]))
        for name, group in choices["groups"].items():
            study.categories.filter(name=name).update(group=group)

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        from evaluation.power import describe_plan  # it loads SciPy

        first_tens, sizes = [], []
        for runs in zip(*choices["arms"].values(), strict=True):
            tops = [[photo.image_id for photo in top_of(run, choices["depth"])] for run in runs]
            first_tens.append(dict(zip(choices["arms"], (set(t[:10]) for t in tops), strict=True)))
            sizes.append(len(set().union(*tops)))
        pages = sum(ceil(size / self.page_size) for size in sizes) * study.quota
        minutes = sum(sizes) * self.seconds_per_photo * study.quota / 60
        return describe_plan(first_tens, study.quota, pages, minutes)

    def outputs(self) -> list[Output]:
        return report.OUTPUTS

    def describe(self, results: Results) -> str:
        return report.analysis(results)


def top_of(run: Run, depth: int) -> list[Photo]:
    return [row.photo for row in run.layouts.select_related("photo").order_by("rank")[:depth]]
