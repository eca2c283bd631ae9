"""One step of learning: from the answers so far to labels, bounds and the next photos."""

import numpy as np
from scipy.special import expit

from evaluation.stats.learning import model, people, planning
from evaluation.stats.learning.audit import Audit
from evaluation.stats.learning.bounds import Side, intervals
from evaluation.stats.learning.features import Features
from evaluation.stats.learning.records import Answers, Flags, State, Step, Targets
from pipeline.vision.deep.arrays import Array, Rows

SIDES = ("rejected", "accepted")
SUGGEST = 0.7  # the chance from which a photo arrives ticked
# Up to this size, it takes fewer clicks to check every accepted photo than to tick a sample.
SMALL_POOL = 500


def step(
    features: Features, answers: Answers, state: State, targets: Targets, seed: int, count: int = 40
) -> Step:
    """The same inputs give the same step. `count` is how many photos to have ready."""
    known = people.weigh(features, answers)
    score = model.log_odds(features, model.learn(features, known.rows, known.chance))
    chance, margin = expit(score), score - planning.threshold(targets)
    rejected, accepted = sides = sides_of(chance, margin > 0, known, answers.gone, targets)
    unseen = rejected.unseen

    audits = [Audit.load(state.get(name), len(features)).settle(unseen) for name in SIDES]
    most = (side.most(audit.evidence(unseen)) for side, audit in zip(sides, audits, strict=True))
    precision, recall = intervals(rejected, accepted, *most)
    met = precision.low >= targets.precision and recall.low >= targets.recall
    ask = known.rows[:0]
    if unseen.any() and not met:
        audits, ask = next_photos(sides, audits, margin, targets, seed, count)

    drawn = np.concatenate([audit.drawn for audit in audits])
    is_audit = np.isin(ask, drawn)
    return Step(
        chance=chance,
        label=accepted.members,
        ask=ask,
        audit=is_audit,
        suggest=~is_audit & (chance[ask] >= SUGGEST),
        recheck=known.rows[known.recheck],
        audited=int(np.isin(drawn, known.rows).sum()),
        precision=precision,
        recall=recall,
        done=not len(ask) and not known.recheck.any(),
        state={name: audit.save() for name, audit in zip(SIDES, audits, strict=True)},
    )


def sides_of(
    chance: Array, guess: Flags, known: people.Beliefs, gone: Rows, targets: Targets
) -> list[Side]:
    present = np.ones(len(chance), bool)
    present[gone] = False
    unseen, label, belongs = present.copy(), guess & present, chance.copy()
    unseen[known.rows], label[known.rows], belongs[known.rows] = False, known.label, known.chance
    risk = 1 - targets.confidence
    return [
        Side(present & ~label, unseen, belongs * present, risk * planning.MISS_SHARE),
        Side(label, unseen, (1 - belongs) * present, risk * (1 - planning.MISS_SHARE)),
    ]


def next_photos(
    sides: list[Side], audits: list[Audit], margin: Array, targets: Targets, seed: int, count: int
) -> tuple[list[Audit], Rows]:
    """Top up the audits, and mix their waiting photos with those that teach."""
    rejected, accepted = sides
    unseen, is_small = rejected.unseen, len(margin) <= SMALL_POOL
    answered = int((rejected.members | accepted.members).sum() - unseen.sum())
    drawn = np.concatenate([audit.drawn for audit in audits])
    free = unseen.copy()
    free[drawn] = False

    right = accepted.members.sum() * (1 if is_small else targets.precision)
    allowed = [right * (1 / targets.recall - 1), accepted.members.sum() * (1 - targets.precision)]
    members = [free & rejected.members, free & accepted.members & (not is_small)]
    plans = list(map(planning.plan, sides, members, map(Audit.evidence, audits), allowed))
    to_check = free & accepted.members & is_small
    share = planning.audit_share(plans, answered)
    if to_check.any():
        share = min(share, max(plans[0].draws / (plans[0].draws + to_check.sum()), 0.1))
    wanted = max(round(count * share) - int(unseen[drawn].sum()), 0)
    rng = np.random.default_rng([seed, len(drawn)])
    audits = [
        audit.draw(some, plan.rates, draws, rng)
        for audit, some, plan, draws in zip(
            audits, members, plans, planning.share_out(plans, wanted), strict=True
        )
    ]

    waiting = planning.interleave(*(audit.drawn[unseen[audit.drawn]] for audit in audits))
    free[waiting] = False
    room = max(count - len(waiting), round(count * (1 - share)))
    if not answered and not is_small:
        teaching = planning.spread(margin, free, room)
    else:
        teaching = planning.least_sure(np.where(to_check, 1e-3 * margin, margin), free, room)
    return audits, planning.interleave(waiting, teaching)
