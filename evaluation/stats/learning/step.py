"""One step of learning: from the answers so far to labels, bounds and the next photos."""

import numpy as np
from scipy.special import expit

from evaluation.stats.learning import model, people, planning
from evaluation.stats.learning.audit import Audit
from evaluation.stats.learning.bounds import Mistakes, Side, intervals, mistakes
from evaluation.stats.learning.features import Features
from evaluation.stats.learning.records import Answers, Flags, State, Step, Targets
from pipeline.vision.deep.arrays import Array, Rows

SIDES = ("rejected", "accepted")
MISS_SHARE = 0.75  # of the risk goes to recall, which costs more to prove
SUGGEST = 0.6  # the chance from which a photo arrives ticked
# Up to this size, it takes fewer clicks to check every accepted photo than to tick a sample.
SMALL_POOL = 500
# Of a small pool's first pages, this share is audit. Their ticks come before the wording is learnt.
FIRST_SHARE = 0.7


def step(
    features: Features, answers: Answers, state: State, targets: Targets, seed: int, count: int = 40
) -> Step:
    """The same inputs give the same step. `count` is how many photos to have ready."""
    known = people.weigh(features, answers)
    score = model.log_odds(features, model.learn(features, known.rows, known.evidence))
    chance, margin = expit(score), score - planning.threshold(targets)
    rejected, accepted = sides = sides_of(chance, margin > 0, known, answers.gone, targets)

    audits = [Audit.load(state.get(name)) for name in SIDES]
    found = list(map(mistakes, sides, audits))
    precision, recall = intervals(int(accepted.members.sum()), *found)
    ask = known.rows[:0]
    if not targets.are_met_by(precision, recall):
        needs = needs_of(sides, audits, found, targets)
        audits, ask = next_photos(sides, audits, needs, margin, answers.suggested, seed, count)

    is_audit = np.isin(ask, drawn(audits))
    return Step(
        chance=chance,
        label=accepted.members,
        ask=ask,
        audit=is_audit,
        suggest=~is_audit & (chance[ask] >= SUGGEST),
        recheck=known.rows[known.recheck],
        audited=int(rejected.answered[drawn(audits)].sum()),
        precision=precision,
        recall=recall,
        done=not len(ask) and not known.recheck.any(),
        state={name: audit.save() for name, audit in zip(SIDES, audits, strict=True)},
    )


def sides_of(
    chance: Array, guess: Flags, known: people.Beliefs, gone: Rows, targets: Targets
) -> list[Side]:
    present, answered = np.ones(len(chance), bool), np.zeros(len(chance), bool)
    present[gone], answered[known.rows] = False, True
    label, belongs, risk = guess & present, chance.copy(), 1 - targets.confidence
    label[known.rows], belongs[known.rows] = known.label, known.chance
    evidence = chance.copy()
    evidence[known.rows] = known.evidence
    return [
        Side(present & ~label, answered, belongs, evidence, risk * MISS_SHARE),
        Side(label, answered, 1 - belongs, 1 - evidence, risk * (1 - MISS_SHARE)),
    ]


def needs_of(
    sides: list[Side], audits: list[Audit], found: list[Mistakes], targets: Targets
) -> list[planning.Need]:
    accepted = sides[1].members.sum()
    right = max(accepted - found[1].most, accepted * targets.precision)
    allowed = (right * (1 / max(targets.recall, 0.01) - 1), accepted * (1 - targets.precision))
    return list(map(planning.need, sides, audits, found, allowed))


def drawn(audits: list[Audit]) -> Rows:
    return np.concatenate([audit.rows for audit in audits])


def next_photos(
    sides: list[Side],
    audits: list[Audit],
    needs: list[planning.Need],
    margin: Array,
    suggested: Rows,
    seed: int,
    count: int,
) -> tuple[list[Audit], Rows]:
    """Top up the audits, and mix their waiting photos with those that teach."""
    rejected, accepted = sides
    unseen, answered = rejected.guessed | accepted.guessed, int(rejected.answered.sum())
    share, draws = planning.audit_share(needs, answered), [one.draws for one in needs]
    is_small = len(margin) <= SMALL_POOL
    if is_small and draws[1]:
        share, draws[1] = min(share, draws[0] / (draws[0] + accepted.guessed.sum())), 0
        share = share if answered else FIRST_SHARE
        margin = np.where(accepted.guessed, 0, margin)

    free = unseen.copy()
    free[drawn(audits)] = free[suggested] = False
    wanted = max(round(count * share) - int(unseen[drawn(audits)].sum()), 0)
    rng = np.random.default_rng([seed, len(drawn(audits))])
    audits = [
        audit.draw(side.wrong, side.guessed, free, some, rng)
        for audit, side, some in zip(audits, sides, planning.share_out(wanted, *draws), strict=True)
    ]
    waiting = planning.interleave(*(audit.rows[unseen[audit.rows]] for audit in audits))

    unseen[waiting] = False
    choose = planning.least_sure if answered or is_small else planning.spread
    teaching = choose(margin, unseen, max(count - len(waiting), round(count * (1 - share))))
    return audits, planning.interleave(waiting, teaching)
