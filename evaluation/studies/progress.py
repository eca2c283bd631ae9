"""How a running study is getting on."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from evaluation.crowd import quality
from evaluation.models import Assignment, Flag, Study, StudyCategory


@dataclass(frozen=True)
class Coverage:
    """A category's pages: answered and counting, out with raters now, and wanted in all."""

    category: StudyCategory
    answered: int
    out: int
    wanted: int


@dataclass(frozen=True)
class Progress:
    coverage: list[Coverage]
    answered: int  # pages
    wanted: int
    late: int
    after_close: int
    median: float | None  # seconds a page
    active: int  # raters
    finished: int
    dropouts: int
    excluded: int
    flags: list[tuple[Flag, int]]  # with how many raters have each


def dropped(study: Study) -> QuerySet[Assignment]:
    """Pages whose raters left them unanswered until the lease ran out."""
    lapsed = Q(expires=None) | Q(expires__lt=timezone.now())
    return study.assignments.filter(lapsed, submitted=None, rater__excluded=False)


def coverage(study: Study) -> list[Coverage]:
    def by_category(assignments: QuerySet[Assignment]) -> Counter[int]:
        return Counter(dict(assignments.values_list("task__category").annotate(Count("pk"))))

    answered, out = by_category(study.answers()), by_category(study.pages_in_hand())
    wanted = Counter(dict(study.tasks.values_list("category").annotate(Sum("quota"))))
    return [
        Coverage(category, answered[category.pk], out[category.pk], wanted[category.pk])
        for category in study.categories.all()
    ]


def median_seconds(study: Study) -> float | None:
    times: Any = study.answers().exclude(seconds=None).order_by("seconds")
    if not (count := times.count()):
        return None
    middle = times.values_list("seconds", flat=True)[(count - 1) // 2 : count // 2 + 1]
    return sum(middle) / len(middle)


def flags(study: Study) -> dict[int, list[Flag]]:
    """The flags of each rater who has any, by rater id."""
    conduct = quality.conduct(study)
    raters = study.raters.only("study", "practice_passed")
    return {rater.pk: found for rater in raters if (found := conduct[rater.pk].flags(rater))}


def progress_of(study: Study) -> Progress:
    rows = coverage(study)
    return Progress(
        coverage=rows,
        answered=sum(row.answered for row in rows),
        wanted=sum(row.wanted for row in rows),
        active=study.pages_in_hand().count(),
        finished=study.raters.exclude(finished=None).count(),
        dropouts=dropped(study).count(),
        late=study.answers().filter(late=True).count(),
        after_close=study.assignments.filter(after_close=True).count(),
        excluded=study.raters.filter(excluded=True).count(),
        median=median_seconds(study),
        flags=Counter(flag for found in flags(study).values() for flag in found).most_common(),
    )
