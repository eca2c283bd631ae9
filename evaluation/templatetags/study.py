"""Filters for the staff pages of a study."""

from django import template

from evaluation.kinds import KINDS, kind_of
from evaluation.models import Assignment, Study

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
def summarise(assignment: Assignment, study: Study) -> str:
    kind, answer = kind_of(study), assignment.answer
    return kind.summarise(answer) if answer and kind.fits(answer, len(assignment.order)) else ""
