"""Checks, flags and exclusion. Flags only describe; a rule or an admin excludes."""

import random
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from evaluation.crowd import slots
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Flag, Rater, Study
from pipeline.errors import UserError

CHECK_WORDS = ("Apple", "Chair", "River", "Window")
PAGES_BEFORE_RULES = 3  # or all of a rater's pages, if fewer: one odd page proves little
LEAST_KNOWN = 3
LEAST_ACCURACY = 0.7


@dataclass
class Conduct:
    """What one rater's answers add up to."""

    pages: int = 0
    seconds: float | None = None
    hasty_pages: int = 0
    uniform_pages: int = 0
    late_pages: int = 0
    checks: int = 0
    failed_checks: int = 0
    known: int = 0
    known_right: int = 0

    def flags(self, rater: Rater) -> list[Flag]:
        raised = {
            Flag.SPEEDER: self.hasty_pages > self.pages / 2,
            Flag.UNIFORM: self.uniform_pages > self.pages / 2,
            Flag.INATTENTIVE: self.failed_checks >= min(2, self.checks or 1),
            Flag.INACCURATE: self.known >= LEAST_KNOWN
            and self.known_right < LEAST_ACCURACY * self.known,
            Flag.UNPRACTISED: rater.practice_passed is False,
        }
        return [flag for flag in Flag if raised[flag]]


def check_word(study: Study, number: int) -> str:
    """The word that a rater's page asks them to choose: on the first two, then every fifth."""
    due = study.instruction_checks and (number <= 2 or number % 5 == 0)
    return random.choice(CHECK_WORDS) if due else ""


def conduct(study: Study, rater: Rater | None = None) -> defaultdict[int, Conduct]:
    """Everybody's conduct, or one rater's, by rater id."""
    answers = rater.assignments.exclude(submitted=None) if rater else study.submissions()
    sums: Any = answers.values("rater").annotate(
        pages=Count("pk"),
        seconds=Sum("seconds"),
        hasty_pages=Count("pk", filter=Q(hasty=True)),
        uniform_pages=Count("pk", filter=Q(uniform=True)),
        late_pages=Count("pk", filter=Q(late=True)),
        checks=Count("attentive"),
        failed_checks=Count("pk", filter=Q(attentive=False)),
    )
    found: defaultdict[int, Conduct] = defaultdict(Conduct)
    for row in sums:
        pk = row.pop("rater")
        found[pk] = Conduct(**row)
    mark_known_answers(study, answers, found)
    return found


def mark_known_answers(
    study: Study, answers: QuerySet[Assignment], found: dict[int, Conduct]
) -> None:
    items = study.items.filter(known__isnull=False)
    if not (known := dict(items.values_list("pk", "known"))):
        return
    kind = kind_of(study)
    for rater, order, answer in answers.values_list("rater", "order", "answer").iterator():
        if not kind.fits(answer, len(order)):
            continue  # the results name it, and its rater's page must open to exclude them
        for item, given in zip(order, answer or [], strict=True):
            if item in known and given is not None:
                found[rater].known += 1
                found[rater].known_right += kind.is_right(given, known[item])


def apply_rules(rater: Rater) -> None:
    """Exclude a rater who has a flag that the study chose as a rule, unless an admin has ruled."""
    study = rater.study
    if not study.rules or rater.excluded or rater.reviewed:
        return
    flags = conduct(study, rater)[rater.pk].flags(rater)
    if broken := [flag.label.lower() for flag in flags if flag in study.rules]:
        set_excluded(rater, True, f"By rule: {', '.join(broken)}")


def apply_rules_to_the_unfinished(study: Study) -> None:
    """Those who stopped within their first pages have not met the rules yet."""
    if study.rules:
        for rater in study.raters.filter(finished=None, excluded=False):
            apply_rules(rater)


def review(rater: Rater, excluded: bool, reason: str, author: str) -> None:
    """An admin's decision to exclude or restore a rater, which the rules then leave alone."""
    if not reason.strip():
        raise UserError("Give a reason, so that the study's log can show it.")
    rater.reviewed = True
    set_excluded(rater, excluded, reason.strip(), author)


def set_excluded(rater: Rater, excluded: bool, reason: str, author: str = "") -> None:
    study = rater.study
    with slots.locked(study):
        rater.excluded, rater.reason = excluded, reason
        rater.save(update_fields=["excluded", "reason", "reviewed"])
        (slots.release if excluded else slots.retake)(rater.assignments.all())
        text = f"{'Excluded' if excluded else 'Restored'} {rater}. {reason}"
        study.log(text, author, rater)
    kind_of(study).recount(study, rater.task_ids())
