"""Who is to be paid, and how much on top. Known answers and exclusions decide no pay."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from evaluation.crowd import quality, slots
from evaluation.crowd.exits import way_back
from evaluation.crowd.prolific import api
from evaluation.crowd.prolific.money import plain
from evaluation.crowd.states import State, with_states
from evaluation.models import Exit, Rater, Recruiting, Study, Submitted
from evaluation.models.raters import VOID
from pipeline.errors import UserError
from pipeline.wording import counted

MOST_CENTS = 100_000  # for one person: more is a slip
PAYMENT_COLUMNS = (
    "participant",
    "recruited",
    "rater",
    "pages",
    "minutes",
    "finished",
    "completion_code",
    "checks",
    "failed_checks",
    "state",
    "submission",
    "bonus",
)


def payments(study: Study) -> Iterator[list[Any]]:
    """A row for each recruit who answered anything. Only those who finished have the code."""
    conduct = quality.conduct(study)
    codes = {route: way_back(study, route, Exit.FINISHED).code for route in Recruiting.values}
    for rater, state in with_states(study, study.raters.defer("place").order_by("pk").iterator()):
        if not rater.is_admin and (work := conduct.get(rater.pk)):
            yield [
                rater.participant,
                rater.recruited,
                rater.pseudonym,
                work.pages,
                round((work.seconds or 0) / 60, 1),
                rater.finished.isoformat(timespec="seconds") if rater.finished else "",
                codes[rater.recruited] if state == State.FINISHED and rater.finished else "",
                work.checks,
                work.failed_checks,
                state.value,
                rater.submission,
                plain(rater.bonus) if rater.bonus else "",
            ]


def finishers(study: Study) -> QuerySet[Rater]:
    return study.raters.exclude(finished=None).exclude(submission_status__in=VOID).order_by("pk")


def to_pay_by_hand(raters: QuerySet[Rater]) -> QuerySet[Rater]:
    """Those from Prolific whom no listing of this site's can pay."""
    ours = raters.filter(recruited=Recruiting.PROLIFIC).order_by("pk")
    return ours.filter(submission_status="") if api.is_connected() else ours


def approval_lines(study: Study) -> list[str]:
    """What Prolific's bulk approval takes: an id a line."""
    unpaid = to_pay_by_hand(finishers(study)).exclude(submission_status=Submitted.APPROVED)
    return list(unpaid.values_list("participant", flat=True))


def with_unpaid_bonus(study: Study) -> QuerySet[Rater]:
    return study.raters.filter(bonus__gt=F("bonus_paid"))


def bonuses_to_paste(study: Study) -> QuerySet[Rater]:
    return to_pay_by_hand(with_unpaid_bonus(study))


def bonus_lines(study: Study) -> list[str]:
    """What Prolific's bulk bonus takes: `id,amount` in whole units, without a heading."""
    owed = bonuses_to_paste(study).values_list("participant", F("bonus") - F("bonus_paid"))
    return [f"{participant},{plain(cents)}" for participant, cents in owed]


PASTE_LISTS = {"approval": approval_lines, "bonuses": bonus_lines}


def set_bonus(rater: Rater, cents: int, author: str = "") -> None:
    """A bonus is a total, so giving it twice gives it once."""
    require_amount(cents)
    if cents < rater.missed_reward:
        owed = plain(rater.missed_reward)
        raise UserError(f"The bonus of {rater} holds their reward of {owed}; give at least that.")
    if not Rater.objects.filter(pk=rater.pk, bonus_paid__lte=cents).update(bonus=cents):
        raise UserError(f"{rater} has been paid more than that already; give their new total.")
    rater.study.log(f"Set the bonus of {rater} to {plain(cents)}.", author, rater)


def set_finishers_bonus(study: Study, cents: int, author: str = "") -> int:
    """Bring every finisher's bonus up to this, and say how many had less."""
    require_amount(cents)
    total = F("missed_reward") + cents
    if count := finishers(study).filter(bonus__lt=total).update(bonus=total):
        study.log(f"Set the bonus of {counted(count, 'finished rater')} to {plain(cents)}.", author)
    return count


def cancel_unpaid_bonuses(study: Study, author: str = "") -> None:
    least = Greatest("bonus_paid", "missed_reward")
    if count := study.raters.filter(bonus__gt=least).update(bonus=least):
        study.log(f"Cancelled the unpaid bonuses of {counted(count, 'rater')}.", author)


def note_bonuses_pasted(study: Study, lines: list[str], author: str = "") -> None:
    """So that the next list holds only what is new."""
    with slots.locked(study):
        if lines != bonus_lines(study):
            raise UserError("The bonuses have changed since that list was shown; check it again.")
        count = bonuses_to_paste(study).update(bonus_paid=F("bonus"))
        study.log(f"Noted the bonuses of {counted(count, 'rater')} as paid by hand.", author)


def require_amount(cents: int) -> None:
    if not 0 <= cents <= MOST_CENTS:
        raise UserError(f"Give an amount from 0 to {plain(MOST_CENTS)}.")
