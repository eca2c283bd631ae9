"""k-medoids clusters of photos, from their similarities."""

import math
from typing import NamedTuple

import kmedoids
import numpy as np
from numpy.typing import NDArray

MOST_STARTS = 5
STEADY_FROM = 1000  # With this many photos, starts end so near each other that one is enough.


class Cluster(NamedTuple):
    """Its photos' indices and similarities to the medoid, which comes first."""

    members: NDArray[np.intp]
    similarities: NDArray[np.floating]

    @property
    def medoid(self) -> int:
        return int(self.members[0])

    @property
    def tightness(self) -> float:
        """The mean similarity of the other members to the medoid."""
        return float(self.similarities[1:].mean()) if len(self.members) > 1 else -np.inf


def find_medoids(distances: NDArray[np.floating], k: int, seed: int) -> NDArray[np.intp]:
    """Choose k medoids, or every photo if there are fewer: the best of several FasterPAM starts.

    References
    ----------
    Schubert and Rousseeuw, "Fast and eager k-medoids clustering", Information Systems 101, 2021.
    """
    if len(distances) <= k:
        return np.arange(len(distances))
    rng = np.random.default_rng(seed)
    count = min(MOST_STARTS, math.ceil(STEADY_FROM / len(distances)))
    starts = [rng.choice(len(distances), k, replace=False) for _ in range(count)]
    fits = [kmedoids.fasterpam(distances, start, n_cpu=1) for start in starts]
    return np.sort(min(fits, key=lambda fit: fit.loss).medoids).astype(np.intp)


def cluster(similarity: NDArray[np.floating], k: int, seed: int) -> list[Cluster]:
    """Find k clusters, tightest first, from symmetric (N, N) similarities of at most 1."""
    if not len(similarity):
        return []
    distances = np.maximum(1 - similarity, 0)
    np.fill_diagonal(distances, 0)
    medoids = find_medoids(distances, k, seed)
    nearest = medoids[distances[:, medoids].argmin(axis=1)]
    nearest[medoids] = medoids  # Identical photos tie, and no cluster may lose its medoid.
    clusters = []
    for medoid in medoids:
        members = np.flatnonzero(nearest == medoid)
        members = members[np.lexsort((distances[medoid, members], members != medoid))]
        clusters.append(Cluster(members, 1 - distances[medoid, members]))
    return sorted(clusters, key=lambda one: -one.tightness)


def drop_small(clusters: list[Cluster], smallest: int, at_least: int) -> list[Cluster]:
    """Keep, in order, the clusters of `smallest` photos or more, and the `at_least` largest."""
    by_size = sorted(clusters, key=lambda one: -len(one.members))
    spared = {one.medoid for one in by_size[:at_least]}
    return [one for one in clusters if len(one.members) >= smallest or one.medoid in spared]
