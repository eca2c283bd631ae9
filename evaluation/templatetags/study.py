"""Filters for the staff pages of a study."""

from django import template

from evaluation.kinds import kind_of
from evaluation.kinds.base import GridKind
from evaluation.models import Study

register = template.Library()
register.filter("kind", kind_of)


@register.filter
def tabs(study: Study) -> list[tuple[str, str]]:
    results = ("Results", kind_of(study).results_url)
    raters = ("Raters", "evaluation:raters")
    if study.imported:
        return [results, raters]
    setup = [("Photos", "evaluation:photos"), ("Settings", "evaluation:settings")]
    return [("Overview", "evaluation:study"), results, raters, *setup]


@register.filter
def withdrawn(study: Study) -> int:
    return study.items.filter(withdrawn=True).count()


@register.filter
def is_grid(study: Study) -> bool:
    return isinstance(kind_of(study), GridKind)


@register.filter
def ticked(answer: list[int | None] | None) -> str:
    return f"{answer.count(1)} of {len(answer) - answer.count(None)}" if answer else ""
