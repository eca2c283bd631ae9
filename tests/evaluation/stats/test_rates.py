from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evaluation.stats.clicks import Clicks, by_position, overlap
from evaluation.stats.intervals import holm, wilson
from evaluation.stats.power import detectable_difference
from evaluation.stats.rates import Rates
from tests.evaluation.stats.crowds import Crowd, trial


def grid(votes, first, second, category=None):
    """Rates from a raters x images grid, in which -1 means not seen, and each method's images."""
    votes = np.array(votes)
    rater, image = np.nonzero(votes >= 0)
    images = np.arange(votes.shape[1])
    category = np.zeros_like(images) if category is None else np.array(category)
    picked = np.stack([np.isin(images, first), np.isin(images, second)], axis=1)
    return Rates(Clicks(rater, image, votes[rater, image] == 1, category), picked)


def test_raters_who_vote_alike_give_welchs_test_over_images():
    votes = [1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0]
    found = grid([votes] * 3, range(5), range(5, 11)).difference(0, 1)
    welch = stats.ttest_ind(votes[:5], votes[5:], equal_var=False)
    assert (found.p, found.low) == pytest.approx((welch.pvalue, welch.confidence_interval().low))


def test_raters_with_opposite_tastes_widen_the_interval_although_images_are_alike():
    votes = [[1] * 10 + [0] * 10] * 3 + [[0] * 10 + [1] * 10]
    found = grid(votes, range(10), range(10, 20)).difference(0, 1)
    assert found.value == 0.5
    assert found.p == pytest.approx(stats.ttest_1samp([1, 1, 1, -1], 0).pvalue, abs=0.02)


def test_categories_weigh_equally_whatever_their_size():
    score = grid([[1, 0, 0, 0]] * 2, range(4), [], category=[0, 1, 1, 1]).score(0)
    assert (score.rate.value, score.score, score.images, score.votes) == (0.5, 1, 4, 8)


def test_an_unseen_image_is_left_out_of_the_rate():
    assert grid([[1, 0], [1, -1]], [0, 1], []).score(0).rate.value == pytest.approx(2 / 3)


def test_shared_picks_cancel_out_of_a_difference():
    own = [1, 0, 1, 0, 0, 1]
    first, second = [0, 1, 2, 6, 7], [3, 4, 5, 6, 7]
    found = [
        grid([own + shared] * 2, first, second).difference(0, 1) for shared in ([0, 1], [1, 1])
    ]
    assert found[0].high == pytest.approx(found[1].high)


def test_a_difference_uses_only_categories_that_have_both_methods():
    rates = grid([[1, 1, 0]] * 2, [0, 2], [1], category=[0, 0, 1])
    assert rates.difference(0, 1).value == 0
    assert rates.difference(0, 1, category=1) is None


def test_no_votes_give_no_estimate():
    rates = grid([[-1, -1]], [0], [1])
    assert (rates.score(0), rates.difference(0, 1)) == (None, None)


@pytest.mark.parametrize(
    ("votes", "first", "second", "category"),
    [
        ([[1, 1, 0, 0]], [0, 1], [2, 3], None),
        ([[1, 1, 0, 0]], [0, 1], [2, 3], [0, 1, 0, 1]),
        ([[1, 0]] * 20, [0], [1], None),
    ],
    ids=["one rater", "one rater in two categories", "one image each"],
)
def test_without_replication_there_is_a_value_but_no_interval(votes, first, second, category):
    found = grid(votes, first, second, category).difference(0, 1)
    assert (found.value, found.low, found.p) == (1, None, None)


def test_unanimous_votes_leave_room_for_images_not_drawn():
    rates = grid([[1] * 10 + [0] * 10] * 20, range(10), range(10, 20))
    assert 0.7 < rates.score(0).rate.low < 0.85
    assert 0.15 < rates.score(1).rate.high < 0.3
    assert 0.8 < rates.difference(0, 1).low < 0.95


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 9), st.integers(1, 3))
def test_intervals_hold_their_value_have_width_and_agree_with_p(seed, raters, images, categories):
    rng = np.random.default_rng(seed)
    picks = [np.flatnonzero(rng.random(images) < 0.7) for _ in range(2)]
    rates = grid(rng.integers(-1, 2, (raters, images)), *picks, rng.integers(0, categories, images))
    forward, backward, score = rates.difference(0, 1), rates.difference(1, 0), rates.score(0)
    if score and score.rate.low is not None:
        assert 0 <= score.rate.low <= score.rate.value <= score.rate.high <= 1
        assert score.rate.high - score.rate.low > 0.05
    if forward and forward.p is not None:
        assert forward.high - forward.low > 0.05
        assert (forward.p < 0.05) == (forward.low > 0 or forward.high < 0)
        assert (backward.p, -backward.high) == pytest.approx((forward.p, forward.low))


ONE = Crowd(categories=1, category_by_method=0)
SEVERAL = Crowd(categories=8, images=(8, 8), raters=6, rater_by_method=0.8)


@pytest.mark.parametrize(
    "crowd",
    [ONE, replace(ONE, images=(10, 10), shared=5), SEVERAL, replace(SEVERAL, categories_each=3)],
    ids=["one category", "shared picks", "crossed", "a few categories each"],
)
def test_equal_methods_are_told_apart_about_one_time_in_twenty(crowd):
    assert 0.02 <= trial(crowd, 500, seed=0)["rejects"] <= 0.07


def test_intervals_cover_a_real_difference():
    outcome = trial(replace(ONE, effect=1.5), 600, seed=0, category=0)
    assert outcome["covers"] >= 0.93
    assert outcome["rejects"] > 0.3


def test_the_stated_smallest_difference_is_found_about_four_times_in_five():
    crowd = Crowd(categories=6, images=(10, 10), raters=5, effect=1.72)
    assert detectable_difference(6, (10, 10), 5) == pytest.approx(
        crowd.overall_rates @ [1, -1], abs=0.02
    )
    assert 0.7 < trial(crowd, 200, seed=0)["rejects"] < 0.9


def test_one_rater_can_detect_nothing():
    assert detectable_difference(17, (10, 10), 1) is None


def test_holm_steps_down_and_skips_missing_tests():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
    assert holm([None]) == [None]


def test_wilson_matches_scipy():
    found, expected = wilson(0.15, 20), stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_overlap_counts_shared_images():
    picked = np.array([[1, 1], [1, 0], [1, 0]], dtype=bool)
    assert overlap(picked).tolist() == [[3, 1], [1, 1]]


def test_votes_of_unknown_position_are_left_out():
    rows = by_position(np.array([0, 1, 1, 3]), np.array([True, True, False, False]))
    assert [(place, votes, rate.value) for place, votes, rate in rows] == [(1, 2, 0.5), (3, 1, 0)]
