from django import template
from django.db.models import QuerySet

from evaluation.kinds import KINDS, Kind
from evaluation.models import Study
from iconic_site.guide.demos import example_studies, outcome_of
from iconic_site.guide.goals import GOALS, Goal, goal_of
from pipeline.models import Category

register = template.Library()

MOST_STUDIES = 5


@register.simple_tag
def goals() -> list[Goal]:
    return list(GOALS.values())


@register.simple_tag
def has_own_categories() -> bool:
    return Category.objects.filter(is_sample=False).exists()


@register.simple_tag
def latest_studies(goal: Goal | None = None) -> QuerySet[Study]:
    """Those that people answer, so neither rehearsals nor examples."""
    studies = Study.objects.filter(simulated=False).exclude(pk__in=example_studies())
    if goal:
        studies = studies.filter(kind__in=[kind.name for kind in kinds_serving(goal)])
    return studies.order_by("-pk")[:MOST_STUDIES]


@register.filter
def has_example(goal: Goal) -> bool:
    return bool(outcome_of(goal))


@register.filter
def served_goal(kind: Kind) -> Goal:
    return goal_of(kind.name)


@register.filter
def kinds_serving(goal: Goal) -> list[Kind]:
    return [kind for name, kind in KINDS.items() if goal_of(name) == goal]
