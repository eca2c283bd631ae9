"""Choosing the rankings, their depth and the groups of categories."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms

from evaluation.studies.arms import Arms
from evaluation.studies.arms_form import ArmsForm
from pipeline.errors import UserError
from pipeline.methods import METHODS
from pipeline.models import Category, Run
from pipeline.names import ALL_CATEGORIES, Spellings

DEEPEST = 100


@dataclass(frozen=True)
class RankingChoices:
    arms: Arms
    depth: int = DEEPEST
    groups: Mapping[str, str] = field(default_factory=dict)  # by category name

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= DEEPEST:
            raise UserError(f"The depth must be between 1 and {DEEPEST}.")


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
    known = Spellings(category.name for category in categories)
    groups: dict[str, str] = {}
    for line in filter(str.strip, re.split(r"[;\r\n]", text)):
        group, colon, members = (part.strip() for part in line.partition(":"))
        if not colon or group in ("", ALL_CATEGORIES) or len(group) > 200:
            raise forms.ValidationError(
                {"groups": f"Write “{line[:50].strip()}” as a short name, a colon and categories."}
            )
        cells = next(csv.reader([members], skipinitialspace=True))
        for cell in filter(None, map(str.strip, cells)):
            if not (name := known.find(cell)):
                raise forms.ValidationError(
                    {"groups": f"“{cell}” is not among the chosen categories; choose or remove it."}
                )
            if groups.setdefault(name, group) != group:
                raise forms.ValidationError({"groups": f"“{name}” is in two groups; keep one."})
    return groups
