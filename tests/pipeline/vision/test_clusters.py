from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipeline.vision import default_sizes
from pipeline.vision.clusters import cluster, drop_small, find_medoids
from pipeline.vision.distinctiveness import apply_filter, foreign_shares


def closeness(first, second=None):
    """Similarities of points on a line."""
    return 1 - abs(np.subtract.outer(first, first if second is None else second)) / 100


def test_clusters_come_tightest_first_each_led_by_its_medoid():
    groups = cluster(closeness([0, 5, 9, 50, 51, 53, 99]), 3, seed=0)
    assert [group.members.tolist() for group in groups] == [[4, 3, 5], [1, 2, 0], [6]]


def test_medoids_of_a_small_set_are_the_best_possible():
    distances = 1 - closeness(np.random.default_rng(0).uniform(0, 100, 14))
    best = min(distances[list(some)].min(axis=0).sum() for some in combinations(range(14), 3))
    assert distances[find_medoids(distances, 3, seed=0)].min(axis=0).sum() == best


@given(st.lists(st.integers(0, 9), max_size=25), st.integers(1, 8), st.integers(0, 2**32 - 1))
def test_clusters_share_out_every_photo_once_even_identical_ones(points, k, seed):
    groups = cluster(closeness(points), k, seed)
    assert len(groups) == min(k, len(points))
    assert sorted(photo for group in groups for photo in group.members) == list(range(len(points)))


def test_small_clusters_are_dropped_unless_too_few_would_be_left():
    groups = cluster(closeness([0, 5, 9, 50, 51, 99]), 3, seed=0)
    assert [len(group.members) for group in drop_small(groups, 3, at_least=1)] == [3]
    assert [len(group.members) for group in drop_small(groups, 3, at_least=2)] == [2, 3]


def test_the_filter_counts_neighbours_from_other_categories_but_never_the_photo_itself():
    own, foreign = [0, 1, 2, 50], [4, 49, 51, 90]
    assert foreign_shares(closeness(own), closeness(own, foreign), 3).tolist() == [
        *[1 / 3] * 3,
        1,
    ]


def test_a_smaller_foreign_side_counts_for_more():
    own, foreign = [0, 1, 2, 50], [4, 90]
    assert foreign_shares(closeness(own), closeness(own, foreign), 3)[0] == 0.5


def test_exactly_half_passes_and_more_is_dropped():
    filtered = apply_filter(np.array([10, 11, 0]) / 20, limit=0.5, fewest=0, most=3)
    assert filtered.survives.tolist() == [True, False, True]


@given(st.lists(st.floats(0, 1), min_size=1), st.integers(0, 5), st.integers(5, 10))
def test_survivors_are_the_most_distinctive_and_within_their_bounds(shares, fewest, most):
    shares = np.array(shares)
    survives, restored = apply_filter(shares, 0.5, fewest, most)
    assert min(fewest, len(shares)) <= survives.sum() <= most
    assert shares[survives].max(initial=0) <= shares[~survives].min(initial=1)
    assert not restored.any() or survives.sum() <= fewest


def test_at_the_papers_scale_the_defaults_are_the_papers():
    assert default_sizes.keep(100_000) == 1000 <= default_sizes.most_survivors(100_000)
    assert default_sizes.keep(100_000, filtered=False) == 1000
    assert default_sizes.neighbours(1000) == default_sizes.clusters(600, fewest_picks=5) == 20
    assert default_sizes.smallest_cluster(600, 20) == 11


def test_a_small_pool_keeps_fewer_when_no_filter_follows():
    assert (default_sizes.keep(600), default_sizes.keep(600, filtered=False)) == (300, 100)


@given(st.integers(1, 200_000))
def test_defaults_fit_any_pool_and_never_fall_as_it_grows(pool):
    kept = default_sizes.keep(pool)
    assert min(pool, 20) <= kept <= min(pool, default_sizes.keep(pool + 1))
    assert 1 <= default_sizes.neighbours(kept) <= kept
    assert default_sizes.smallest_cluster(kept, default_sizes.clusters(kept, 5)) <= max(
        1, kept // 5
    )
