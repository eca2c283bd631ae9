"""Filters for the staff pages of a study."""

from typing import Any

from django import template

from evaluation.crowd.prolific.money import HOURLY, money, plain
from evaluation.kinds import KINDS, kind_of
from evaluation.models import Assignment, Recruiting, Study
from evaluation.models.raters import ADMIN

register = template.Library()
register.filter("kind", kind_of)
register.filter("money", money)
register.filter("plain", plain)


@register.filter
def is_solo(study: Study) -> bool:
    """Only admins label in it, and its link lets nobody in."""
    if study.recruiting != Recruiting.INVITATION:
        return False
    return study.raters.exists() and not study.raters.exclude(recruited=ADMIN).exists()


@register.filter
def tabs(study: Study, user: Any = None) -> list[tuple[str, str]]:
    results = ("Results", "evaluation:results")
    raters = ("Raters", "evaluation:raters")
    if study.imported:
        return [results, raters]
    setup = [("Photos", "evaluation:photos"), ("Settings", "evaluation:settings")]
    is_admin = user and user.is_superuser
    pay = (
        [("Pay", "evaluation:pay")] if is_admin and not (study.simulated or is_solo(study)) else []
    )
    return [("Overview", "evaluation:study"), results, raters, *pay, *setup]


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


@register.inclusion_tag("evaluation/staff/pay/rate.html")
def rate(cents_an_hour: int, currency: str) -> dict[str, Any]:
    least, advised = HOURLY.get(currency, (0, 0))
    marks = {"least": least, "advised": advised, "lavish": 5 * advised}
    return {"hourly": cents_an_hour, "currency": currency, **marks}
