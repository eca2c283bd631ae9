"""One step of learning: read a study's answers, and store each pool's labels, audit and queue."""

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from evaluation.crowd import slots
from evaluation.kinds.cleanup import pages
from evaluation.kinds.cleanup.decisions import Decision, decisions
from evaluation.kinds.cleanup.guesses import GUESS
from evaluation.kinds.cleanup.pool.copying import is_copied
from evaluation.kinds.cleanup.pool.features import features_of
from evaluation.kinds.cleanup.pool.results import PoolResults
from evaluation.kinds.cleanup.pool.targets import targets_of
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Audit, Guesses, Item, Pool, Study
from evaluation.stats.learning.records import Answers, Step

SPARE_PAGES = 2  # beyond one for each rater at work

Ids = NDArray[np.int64]


def catch_up(study: Study) -> None:
    """Take into account all that has happened so far. Any number of callers may do so at once."""
    pools = study.pools.select_related("category")
    if not (stale := [pool for pool in pools if pool.is_stale]):
        return
    # Read after the pools, so that it is no older than the changes that they count.
    results = pages.weigh(study, PoolResults)
    found = [one for one in decisions(results) if one.is_answered]
    for pool in stale:
        learn(pool, [one for one in found if one.category == pool.category.name], results)


def learn(pool: Pool, found: list[Decision], results: GridResults) -> None:
    from evaluation.kinds.cleanup.pool.by_eye import by_eye
    from evaluation.stats.learning.step import step

    study, items = results.study, Item.objects.filter(category=pool.pk).order_by("pk")
    ids = np.fromiter(items.values_list("pk", flat=True).iterator(10_000), np.int64)
    lost = items.filter(Q(withdrawn=True) | Q(image=None) | Q(image__fault__gt=""))
    gone = set(lost.filter(pk__lte=ids.max(initial=0)).values_list("pk", flat=True))
    found = [one for one in found if one.item not in gone]
    # Without a model to break split votes, only further raters can.
    raters = len(results.votes.raters) if pool.features else study.quota
    most_votes = 1 if study.closed else min(study.quota, raters)
    suggested = suggested_in_hand(study, pool) - gone - {one.item for one in found}
    answers = Answers(
        rows=np.searchsorted(ids, [one.item for one in found]),
        belongs=np.array([one.label for one in found], dtype=bool),
        confidence=np.array([one.confidence for one in found], dtype=np.float32),
        final=np.array(
            [one.decided_by == "admin" or one.votes >= most_votes for one in found], bool
        ),
        split=np.array([0 < one.ticks < one.votes for one in found], bool),
        gone=np.searchsorted(ids, sorted(gone)),
        suggested=np.searchsorted(ids, sorted(suggested)),
    )
    if pool.features:
        count = pages.PAGE_SIZE * (study.pages_in_hand().count() + SPARE_PAGES)
        features = features_of(pool)
        taken = step(features, answers, pool.state, targets_of(study), pool.seed, count)
    else:
        taken = by_eye(len(ids) if is_copied(pool) else pool.size, answers, targets_of(study))
    unsettled = sum(one.is_waiting for one in found)
    store(study, pool, ids, taken, answers, unsettled)


def suggested_in_hand(study: Study, pool: Pool) -> set[int]:
    lists = study.pages_in_hand().filter(task__category=pool.pk).values_list("task__suggested")
    return {item for (items,) in lists for item in items or ()}


def store(study: Study, pool: Pool, ids: Ids, step: Step, answers: Answers, unsettled: int) -> None:
    """Store nothing if another caller has stored a step since this one read the pool."""
    seen, targets = len(answers.rows), targets_of(study)
    is_proven = targets.are_met_by(step.precision, step.recall)
    audit = {
        "audited": step.audited,
        "unsettled": unsettled,
        "unseen": max(pool.size, len(ids)) - len(answers.gone) - seen,
        "accepted": int(step.label.sum()),
        "precision_target": targets.precision,
        "recall_target": targets.recall,
        "confidence": targets.confidence,
        "met": bool(step.done and is_proven) and not unsettled,
    }
    for name, interval in (("precision", step.precision), ("recall", step.recall)):
        audit |= zip((name, f"{name}_low", f"{name}_high"), map(float, interval), strict=True)
    is_asking = len(step.ask) > 0 or not pool.features
    records = guess_records(pool, ids, step, answers) if pool.features else b""
    drawn = set(ids[np.setdiff1d(step.ask[step.audit], answers.suggested)].tolist())
    with slots.locked(study):
        if drawn & suggested_in_hand(study, pool) & set(pool.suggested):
            return  # one for the audit went out ticked meanwhile, so the step is taken again
        if Pool.objects.filter(pk=pool.pk, learnt=pool.learnt).update(
            learnt=pool.changes,
            features=pool.features,
            state=step.state,
            queue=ids[step.ask].tolist(),
            suggested=ids[step.ask[step.suggest & ~step.audit]].tolist(),
            recheck=ids[step.recheck].tolist(),
            wants_more=is_asking and not step.done,
        ):
            if not Guesses.objects.filter(pool=pool).update(records=records):
                Guesses.objects.create(pool=pool, records=records)
            pool.audits.filter(seen__gte=seen).delete()  # as after an exclusion
            Audit.objects.create(pool=pool, seen=seen, **audit)


def guess_records(pool: Pool, ids: Ids, step: Step, answers: Answers) -> bytes:
    guesses = np.zeros(len(ids), GUESS)
    guesses["item"], guesses["category"] = ids, pool.pk
    guesses["chance"], guesses["label"] = step.chance, step.label
    guesses["prevails"][answers.rows] = step.label[answers.rows] != answers.belongs
    return np.delete(guesses, answers.gone).tobytes()
