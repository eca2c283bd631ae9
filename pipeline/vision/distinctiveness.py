"""The neighbour filter, which drops photos that look more like other categories than their own.

References
----------
Berg and Berg, "Finding Iconic Images", CVPR Workshops, 2009, section 5.1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class FilterResult(NamedTuple):
    """Which photos go on to be clustered, and which of those only because too few passed."""

    survives: NDArray[np.bool_]
    restored: NDArray[np.bool_]


def foreign_shares(
    own: NDArray[np.floating], foreign: NDArray[np.floating], neighbours: int
) -> NDArray[np.float64]:
    """Give the share of each photo's nearest neighbours that come from other categories.

    Parameters
    ----------
    own : (N, N) array
        The photos' similarities to each other.
    foreign : (N, M) array
        Their similarities to other categories' photos. Unless M is N, votes are weighted as if
        it were, so that chance stays at one half.
    """
    count, others = foreign.shape
    both = np.hstack([np.where(np.eye(count, dtype=bool), -np.inf, own), foreign])
    nearest = np.argsort(-both, axis=1, kind="stable")[:, : min(neighbours, count + others - 1)]
    against = (nearest >= count).sum(axis=1) * count
    return against / (against + (nearest < count).sum(axis=1) * others)


def apply_filter(shares: NDArray[np.float64], limit: float, fewest: int, most: int) -> FilterResult:
    """Pass photos whose share is within `limit`, but from `fewest` to `most` of them.

    The most distinctive come first, and among equals the earlier.
    """
    passes = shares <= limit
    survives = np.zeros(len(shares), bool)
    survives[np.argsort(shares, kind="stable")[: min(max(passes.sum(), fewest), most)]] = True
    return FilterResult(survives, survives & ~passes)
