"""Filters for the staff pages of a study."""

from typing import Any

from django import template

from evaluation.kinds import KINDS, kind_of
from evaluation.models import Study

register = template.Library()
register.filter("kind", kind_of)


@register.filter
def tabs(study: Study) -> list[tuple[str, str]]:
    results = ("Results", "evaluation:results")
    raters = ("Raters", "evaluation:raters")
    if study.imported:
        return [results, raters]
    setup = [("Photos", "evaluation:photos"), ("Settings", "evaluation:settings")]
    return [("Overview", "evaluation:study"), results, raters, *setup]


@register.filter
def withdrawn(study: Study) -> int:
    return study.items.filter(withdrawn=True).count()


@register.filter
def has_known_kind(study: Study) -> bool:
    return study.kind in KINDS


@register.filter
def summarise(answer: list[Any] | None, study: Study) -> str:
    return kind_of(study).summarise(answer) if answer else ""
