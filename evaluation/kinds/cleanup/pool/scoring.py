"""A rehearsal's labels against the table that its raters went by. Nothing of this is stored."""

from collections import Counter
from collections.abc import Iterator

from evaluation.kinds import kind_of
from evaluation.kinds.cleanup.decisions import every_decision
from evaluation.kinds.cleanup.pool.results import PoolResults
from evaluation.kinds.cleanup.pool.standing import at_least, percent, standings
from evaluation.models import Study
from evaluation.models.pools import takes_pools
from evaluation.studies.simulate import account
from evaluation.studies.truth import Truth


def rehearsal_report(study: Study, original: Study, truth: Truth | None) -> list[str]:
    said = [account(study, original), *kind_of(study).standing(study)]
    return [*said, *against_truth(study, truth)] if truth and takes_pools(study) else said


def against_truth(study: Study, truth: Truth) -> Iterator[str]:
    """Each pool's true precision and recall, beside its stated bounds."""
    tally = Counter(
        (one.category, one.status == "accepted", (one.category, one.image) in truth.photos)
        for one in every_decision(PoolResults(study))
    )
    for one in standings(study):
        if audit := one.audit:
            name = one.pool.category.name
            right, wrong = tally[name, True, True], tally[name, True, False]
            precision = score("precision", right, right + wrong, audit.precision_low)
            recall = score("recall", right, right + tally[name, False, True], audit.recall_low)
            yield f"Against {truth.name}, “{name}” has {precision} and {recall}."
    if truth.error and study.quota == 1:
        yield (
            "One rater's errors cannot be found, since the audit takes their word for the truth: "
            "its bounds say nothing of them. To outvote errors, make a study with 3 raters."
        )


def score(name: str, right: int, total: int, bound: float) -> str:
    if not total:
        return f"no {name} to measure"
    side = "below the" if right / total < bound - 1e-6 else "with a"
    return (
        f"a true {name} of {percent(right / total)} "
        f"({right:,} of {total:,}, {side} stated bound of {at_least(bound)})"
    )
