"""How a running study is getting on."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet, Sum

from evaluation.crowd import quality
from evaluation.crowd.states import State, with_states
from evaluation.kinds import kind_of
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
    returned: int
    excluded: int
    flags: list[tuple[Flag, int]]  # with how many raters have each


def coverage(study: Study) -> list[Coverage]:
    def by_category(assignments: QuerySet[Assignment]) -> Counter[int]:
        return Counter(dict(assignments.values_list("task__category").annotate(Count("pk"))))

    answered, out = by_category(study.answers()), by_category(study.pages_in_hand())
    wanted = Counter(dict(study.tasks.values_list("category").annotate(Sum("quota"))))
    return [
        Coverage(category, answered[category.pk], out[category.pk], wanted[category.pk])
        for category in study.categories.all()
    ]


def flags(study: Study) -> dict[int, list[Flag]]:
    """The flags of each rater who has any, by rater id."""
    conduct = quality.conduct(study)
    raters = study.raters.only("study", "practice_passed", "recruited")
    return {rater.pk: found for rater in raters if (found := conduct[rater.pk].flags(rater))}


def progress_of(study: Study) -> Progress:
    raters = study.raters.defer("place").iterator()
    states = Counter(state for _, state in with_states(study, raters))
    return Progress(
        coverage=coverage(study) if kind_of(study).lists_categories else [],
        answered=study.answers().count(),
        wanted=study.pages_planned(),
        active=study.pages_in_hand().count(),
        finished=states[State.FINISHED],
        dropouts=states[State.DROPPED] + states[State.TIMED_OUT],
        returned=states[State.RETURNED],
        late=study.answers().filter(late=True).count(),
        after_close=study.assignments.filter(after_close=True).count(),
        excluded=study.raters.filter(excluded=True).count(),
        median=study.median_seconds(),
        flags=Counter(flag for found in flags(study).values() for flag in found).most_common(),
    )
