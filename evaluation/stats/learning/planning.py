"""What to ask next: the photos that teach most, and how many to draw for each audit."""

from typing import NamedTuple

import numpy as np

from evaluation.stats.learning.audit import Audit
from evaluation.stats.learning.bounds import Mistakes, Side
from evaluation.stats.learning.records import Flags, Targets
from pipeline.vision.deep.arrays import Array, Rows

LEAST_AUDIT, MOST_AUDIT = 0.1, 0.9  # shares of a page
READY, UNREADY = 0.3, 0.7  # the model's likely mistakes, as shares of those allowed
FIRST_ANSWERS = 40


class Need(NamedTuple):
    """How far one side is from its target."""

    draws: float  # roughly, for its audit to get there
    strain: float  # the model's likely mistakes, as a share of those allowed


def threshold(targets: Targets) -> float:
    """The log-odds from which a photo is accepted: 0 for the default targets."""
    return float(np.log((1.001 - targets.recall) / (1.001 - targets.precision) / 2).clip(-2, 2))


def need(side: Side, audit: Audit, found: Mistakes, allowed: float) -> Need:
    """A bound falls in proportion to the draws, from about twice the photos for the first."""
    guessed, answered = side.guessed.sum(), side.answered[audit.rows].sum()
    spare = max(allowed - found.by_people, 0) + 0.5
    draws = 0.0
    if found.most > allowed:
        wanted = max(answered * (found.most - found.by_people), 2 * guessed) / spare
        draws = min(max(wanted - len(audit.rows), 1), guessed)
    return Need(draws, (found.likely - found.by_people) / spare)


def audit_share(needs: list[Need], answered: int) -> float:
    """Auditing labels that are still poor proves nothing, so teaching comes first."""
    if answered < FIRST_ANSWERS:
        return LEAST_AUDIT
    strain = max(one.strain for one in needs)
    return float(np.interp(strain, [READY, UNREADY], [MOST_AUDIT, LEAST_AUDIT]))


def share_out(count: int, rejected: float, accepted: float) -> tuple[int, int]:
    """Divide some draws between the two audits by their needs, so that they finish together."""
    some = int(np.ceil(count * accepted / max(rejected + accepted, 1)))
    return count - some, some


def least_sure(margin: Array, free: Flags, count: int) -> Rows:
    rows = np.flatnonzero(free)
    return rows[np.argsort(np.abs(margin[rows]), kind="stable")[:count]]


def spread(score: Array, free: Flags, count: int) -> Rows:
    """Photos from all down the ranking, most near its top: for when its scale is unknown."""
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
