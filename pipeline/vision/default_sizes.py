"""How Berg and Berg's numbers, chosen for 100,000 photos a category, shrink with the pool."""

KEEP, NEIGHBOURS, CLUSTERS, SMALLEST_CLUSTER = 1000, 20, 20, 11
ENOUGH = 20  # No default cuts a pool below this many photos.


def keep(pool: int, filtered: bool = True) -> int:
    """Without a filter to follow, the ranking has to do all the choosing."""
    return min(pool, KEEP, max(ENOUGH, pool // (2 if filtered else 6)))


def neighbours(kept: int) -> int:
    return max(1, min(NEIGHBOURS, kept // 3))


def most_survivors(pool: int) -> int:
    """A small pool's ranking cannot be as choosy as the paper's, so its filter is choosier."""
    return max(ENOUGH, pool // 10)


def clusters(photos: int, fewest_picks: int) -> int:
    return max(fewest_picks, min(CLUSTERS, photos // 8))


def smallest_cluster(photos: int, clusters: int) -> int:
    """Clusters of up to 40% of the mean size are dropped."""
    return min(SMALLEST_CLUSTER, 2 * photos // (5 * clusters) + 1)
