"""A step without a model: only what people tick is accepted, and any unseen photo may belong."""

import numpy as np

from evaluation.stats.learning.audit import Audit
from evaluation.stats.learning.bounds import intervals, mistakes
from evaluation.stats.learning.people import CERTAIN, Beliefs
from evaluation.stats.learning.records import Answers, Step, Targets
from evaluation.stats.learning.step import sides_of


def by_eye(size: int, answers: Answers, targets: Targets) -> Step:
    belongs, no_rows, no_flags = answers.belongs, answers.rows[:0], answers.belongs[:0]
    seen, ticked = len(belongs), int(belongs.sum())
    unseen = size - len(answers.gone) - seen

    wrong = np.where(answers.confidence < CERTAIN, 1 - answers.confidence, 0).astype(float)
    chance = np.abs(belongs - wrong)
    known = Beliefs(np.arange(seen), belongs, chance, chance, ~answers.final & (wrong > 0))
    sides = sides_of(chance, belongs, known, no_rows, targets)
    misses, intruders = (mistakes(side, Audit.load(None)) for side in sides)
    likely_unseen = unseen * max(ticked, 1) / max(seen, 1)
    misses = misses._replace(likely=misses.likely + likely_unseen, most=misses.most + unseen)
    precision, recall = intervals(ticked, misses, intruders)

    is_proven = targets.are_met_by(precision, recall)
    return Step(
        chance=answers.confidence[:0],
        label=belongs,
        ask=no_rows,
        audit=no_flags,
        suggest=no_flags,
        recheck=no_rows if unseen or is_proven else answers.rows[known.recheck],
        audited=0,
        precision=precision,
        recall=recall,
        done=not unseen,
        state={},
    )
