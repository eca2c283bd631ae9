"""Dealing groups of photos to the sides of a split, so that each class has its shares."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

UNDEALT = -1


def deal(
    group: NDArray[np.intp],
    label: NDArray[np.intp],
    earlier: NDArray[np.int8],
    turn: NDArray[np.uint64],
    shares: Sequence[float],
) -> NDArray[np.int8]:
    """Give each sample a side, as an index of `shares`. The arrays have one value a sample.

    A group stays on its `earlier` side. If it had several it takes the first, since a photo that
    was trained on must never be tested on. The other groups go, largest first and then by `turn`,
    where they bring their classes nearest to their shares by chi-square. For single photos that is
    Sainte-Laguë's rule. Every side with a share is due at least one photo of each class.
    """
    sides = [side for side, share in enumerate(shares) if share]
    due = np.maximum(np.outer(np.bincount(label), shares) / sum(shares), 1).tolist()
    side_of = np.full(group.max() + 1, len(shares), np.int8)
    np.minimum.at(side_of, group[earlier != UNDEALT], earlier[earlier != UNDEALT])
    is_new = side_of[group] == len(shares)
    counts = np.zeros((len(due), len(shares)), int)
    np.add.at(counts, (label[~is_new], side_of[group[~is_new]]), 1)
    held = counts.tolist()

    members: dict[int, list[int]] = defaultdict(list)
    order = np.lexsort((turn, -np.bincount(group)[group]))
    for row in order[is_new[order]]:
        members[int(group[row])].append(int(label[row]))
    for each, labels in members.items():
        sizes = Counter(labels).items()
        costs = [
            sum(n * (2 * held[c][side] + n) / due[c][side] for c, n in sizes) for side in sides
        ]
        side_of[each] = side = sides[costs.index(min(costs))]
        for c, n in sizes:
            held[c][side] += n
    return side_of[group]
