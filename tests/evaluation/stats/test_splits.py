import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.stats.splits import UNDEALT, deal


def dealt(label, group=None, earlier=None, shares=(80, 10, 10), seed=0):
    size = len(label)
    group = np.arange(size) if group is None else np.array(group)
    earlier = np.array([*(earlier or []), *[UNDEALT] * size][:size], np.int8)
    turn = np.random.default_rng(seed).integers(2**63, size=size).astype(np.uint64)
    return deal(group, np.array(label), earlier, turn, shares)


def counts(sides):
    return np.bincount(sides, minlength=3).tolist()


@pytest.mark.parametrize(
    ("size", "expected"),
    [(1, [1, 0, 0]), (2, [1, 1, 0]), (3, [1, 1, 1]), (10, [8, 1, 1]), (200, [160, 20, 20])],
)
def test_each_class_gets_its_shares_and_a_tiny_one_fills_train_first(size, expected):
    sides = dealt([0] * size + [1] * 50)
    assert (counts(sides[:size]), counts(sides[size:])) == (expected, [40, 5, 5])


def test_a_side_without_a_share_stays_empty():
    assert counts(dealt([0] * 10, shares=(70, 0, 30))) == [7, 0, 3]


def test_large_groups_leave_the_shares_to_single_photos():
    sides = dealt([0] * 100, [0] * 30 + [1] * 15 + list(range(2, 57)))
    assert counts(sides) == [80, 10, 10]


def test_a_photo_that_was_trained_on_never_moves_to_test():
    assert dealt([0] * 3, [0, 0, 0], earlier=[2, 0]).tolist() == [0, 0, 0]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 40)), min_size=2), st.integers(0, 9))
def test_groups_stay_whole_and_more_photos_move_none(samples, seed):
    label, group = zip(*samples, strict=True)
    half = len(samples) // 2
    before = dealt(label[:half], group[:half], seed=seed).tolist()
    after = dealt(label, group, before, seed=seed + 1).tolist()
    assert after[:half] == before
    assert len(set(zip(group, after, strict=True))) == len(set(group))


@given(st.integers(20, 300), st.integers(0, 100), st.sampled_from([(80, 10, 10), (50, 30, 20)]))
def test_a_class_that_grows_stays_within_a_photo_of_its_shares(size, more, shares):
    sides = dealt([0] * (size + more), None, dealt([0] * size, shares=shares).tolist(), shares)
    assert counts(sides) == pytest.approx(np.array(shares) * (size + more) / 100, abs=1)
