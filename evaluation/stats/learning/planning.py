"""What to ask next: the photos that teach most, and how many to draw for each audit."""

from typing import NamedTuple

import numpy as np

from evaluation.stats.learning.bounds import Side
from evaluation.stats.learning.records import Flags, Targets
from pipeline.vision.deep.arrays import Array, Rows

LEAST_RATE, TILT = 1.15, 2.0
LEAST_AUDIT, MOST_AUDIT = 0.1, 0.9  # shares of a page
READY, UNREADY = 0.4, 0.8  # mistakes expected, as shares of those allowed
FIRST_ANSWERS = 40
MISS_SHARE = 0.8  # of the risk


class Plan(NamedTuple):
    """For one side's audit."""

    rates: Array  # (pool,)
    draws: float  # that are still needed, if they find no more than the model expects
    strain: float  # mistakes expected, as a share of those allowed


def threshold(targets: Targets) -> float:
    """The log-odds from which a photo is accepted: 0 for the default targets."""
    return float(np.log((1.001 - targets.recall) / (1.001 - targets.precision) / 2).clip(-2, 2))


def plan(side: Side, members: Flags, evidence: Array, allowed: float) -> Plan:
    """`members` can be drawn, `evidence` counts all draws so far, and `allowed` is in photos."""
    spare = max(np.floor(allowed) - side.most_by_people(), 0) + 1
    # A mistake that is drawn at a low rate undoes much evidence. The cheapest rates, as in
    # Neyman's allocation, grow with the root of the chance of one.
    rates = LEAST_RATE + np.sqrt(TILT * side.wrong * members.sum() / spare)
    strain = side.wrong[side.guessed].sum() / spare
    waiting = side.unseen & (evidence < 0)
    room = side.room(evidence * ~waiting) - side.wrong[waiting] @ evidence[waiting]
    level = max(room, 0) / spare / max(1 - strain, 0.5)
    behind = (level - evidence[members]).clip(0)
    return Plan(rates, float(-np.expm1(-rates[members] * behind).sum()), float(strain))


def audit_share(plans: list[Plan], answered: int) -> float:
    """Auditing labels that are still poor proves nothing, so teaching comes first."""
    if answered < FIRST_ANSWERS:
        return LEAST_AUDIT
    strain = max(one.strain for one in plans)
    return float(np.interp(strain, [READY, UNREADY], [MOST_AUDIT, LEAST_AUDIT]))


def share_out(plans: list[Plan], count: int) -> list[int]:
    """Divide some draws between the two audits, so that they finish together."""
    first, second = (one.draws for one in plans)
    if first + second == 0:
        return [count, 0]
    some = int(count * first / (first + second))
    return [some, count - some]


def least_sure(margin: Array, free: Flags, count: int) -> Rows:
    rows = np.flatnonzero(free)
    return rows[np.argsort(np.abs(margin[rows]), kind="stable")[:count]]


def spread(score: Array, free: Flags, count: int) -> Rows:
    """Photos from all down the ranking, more of them near its top, for when its scale is unknown."""
    rows = np.flatnonzero(free)
    ranked = rows[np.argsort(-score[rows], kind="stable")]
    # Multiples of the golden ratio keep every first few evenly spread.
    shares = np.arange(1, 4 * count) * 0.618034 % 1
    places = np.append((10 * (1 + len(rows) / 10) ** shares - 10).astype(int), np.arange(count))
    return ranked[list(dict.fromkeys(places[places < len(rows)].tolist()))[:count]]


def interleave(*queues: Rows) -> Rows:
    """Merge them evenly, each in its own order."""
    places = np.concatenate([(np.arange(len(rows)) + 0.5) / max(len(rows), 1) for rows in queues])
    return np.concatenate(queues)[np.argsort(places, kind="stable")]
