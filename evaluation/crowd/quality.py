"""Checks, flags and exclusion. Flags only describe; a rule or an admin excludes."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from evaluation.crowd import habits, peers, places, slots
from evaluation.kinds import kind_of
from evaluation.models import Assignment, Flag, Item, Rater, Study

CHECK_WORDS = ("Apple", "Chair", "River", "Window")  # as stored; raters see them translated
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
    odd_share: float = 0  # of those, how many other raters contradict
    habitual_pages: int = 0
    is_monotonous: bool = False
    late_pages: int = 0
    checks: int = 0
    failed_checks: int = 0
    known: int = 0
    known_right: int = 0

    @property
    def is_inattentive(self) -> bool:
        return self.failed_checks >= min(2, self.checks or 1)

    def flags(self, rater: Rater) -> list[Flag]:
        if rater.is_admin:  # their word is what belongs, however fast they give it
            return []
        raised = {
            Flag.SPEEDER: self.hasty_pages > self.pages / 2,
            Flag.UNIFORM: self.odd_share * self.uniform_pages > self.pages / 2,
            Flag.MONOTONOUS: self.is_monotonous,
            Flag.INATTENTIVE: self.is_inattentive,
            Flag.INACCURATE: self.known >= LEAST_KNOWN
            and self.known_right < LEAST_ACCURACY * self.known,
            Flag.UNPRACTISED: rater.practice_passed is False,
        }
        return [flag for flag in Flag if raised[flag]]


def check_word(study: Study, number: int) -> str:
    """The word that a rater's page asks them to choose: on the first two, then every fifth."""
    due = study.instruction_checks and (number <= 2 or number % 5 == 0)
    return random.choice(CHECK_WORDS) if due else ""


def conduct(study: Study, among: Iterable[Rater] | None = None) -> defaultdict[int, Conduct]:
    """Everybody's conduct, or some raters', by rater id."""
    answers = study.submissions()
    if among is not None:
        answers = Assignment.objects.filter(rater__in=among, submitted__isnull=False)
    sums: Any = answers.values("rater").annotate(
        pages=Count("pk"),
        seconds=Sum("seconds"),
        hasty_pages=Count("pk", filter=Q(hasty=True)),
        uniform_pages=Count("pk", filter=Q(uniform=True)),
        habitual_pages=Count("pk", filter=~Q(habit="")),
        late_pages=Count("pk", filter=Q(late=True)),
        checks=Count("attentive"),
        failed_checks=Count("pk", filter=Q(attentive=False)),
    )
    found: defaultdict[int, Conduct] = defaultdict(Conduct)
    for row in sums:
        pk = row.pop("rater")
        found[pk] = Conduct(**row)
    mark_known_answers(study, answers, found)
    if any(one.habitual_pages for one in found.values()):
        for pk in habits.monotonous(study, answers):
            found[pk].is_monotonous = True
    if suspects := [pk for pk, one in found.items() if one.uniform_pages > one.pages / 2]:
        for pk, share in peers.odd_shares(study, suspects).items():
            found[pk].odd_share = share
    return found


def mark_known_answers(
    study: Study, answers: QuerySet[Assignment], found: dict[int, Conduct]
) -> None:
    kind, items = kind_of(study), study.items
    if kind.has_check_pages:  # a few pages among very many
        answers = answers.filter(is_check=True)
        items = Item.objects.filter(pk__in=set(chain(*answers.values_list("order", flat=True))))
    if not (known := dict(items.filter(known__isnull=False).values_list("pk", "known"))):
        return
    for rater, order, answer in answers.values_list("rater", "order", "answer").iterator():
        if not kind.fits(answer, len(order)):
            continue  # the results name it, and its rater's page must open to exclude them
        for item, given in zip(order, answer or [], strict=True):
            if item in known and given is not None:
                found[rater].known += 1
                found[rater].known_right += kind.is_right(given, known[item])


def apply_rules(rater: Rater) -> None:
    """Exclude a rater who has a flag that the study chose as a rule, unless an admin has ruled."""
    if rater.study.rules and not (rater.excluded or rater.reviewed):
        rule_on(rater, conduct(rater.study, [rater])[rater.pk])


def rule_on(rater: Rater, work: Conduct) -> None:
    broken = [flag.label.lower() for flag in work.flags(rater) if flag in rater.study.rules]
    if broken and not rater.excluded:
        set_excluded(rater, True, f"By rule: {', '.join(broken)}")
    elif rater.excluded and not broken:
        set_excluded(rater, False, "By rule: later answers cleared their flag")


def compare_again(finisher: Rater) -> None:
    """Each finisher can bear out, or contradict, the all-or-nothing answers of those before."""
    study = finisher.study
    if Flag.UNIFORM in study.rules:
        uniform = study.submissions().filter(uniform=True).values("rater")
        earlier = study.raters.filter(pk__in=uniform, reviewed=False, finished__isnull=False)
        apply_rules_to(study, earlier.exclude(pk=finisher.pk))


def apply_rules_to(study: Study, raters: QuerySet[Rater]) -> None:
    if study.rules and raters:
        everybodys = conduct(study, raters)
        for rater in raters:
            rule_on(rater, everybodys[rater.pk])


def apply_rules_to_the_rest(study: Study) -> None:
    """For the close: some stopped within their first pages, and some had nobody to compare with."""
    apply_rules_to(study, study.raters.filter(excluded=False, reviewed=False))


def set_excluded(rater: Rater, excluded: bool, reason: str, author: str = "") -> None:
    with slots.locked(rater.study):
        rater.excluded, rater.reason = excluded, reason
        rater.save(update_fields=["excluded", "reason", "reviewed"])
        text = f"{'Excluded' if excluded else 'Restored'} {rater}. {reason}"
        rater.study.log(text, author, rater)
        recount(rater)


def recount(rater: Rater) -> None:
    """Give a rater's answers their slots, or take them away, as their standing now demands."""
    rater.refresh_from_db(fields=["excluded", "submission_status"])
    (places.reinstate if rater.counts else places.vacate)(rater)
