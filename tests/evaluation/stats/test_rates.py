from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evaluation.stats.clicks import Clicks, by_position, overlap
from evaluation.stats.intervals import Caveat, holm, wilson
from evaluation.stats.means import Means, Votes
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


def test_raters_who_vote_alike_give_students_test_over_images():
    votes = [1, 1, 1, 0, 1, 1, 0, 1, 0, 0, 0, 0]
    found = grid([votes] * 3, range(6), range(6, 12)).difference(0, 1)
    student = stats.ttest_ind(votes[:6], votes[6:])
    expected = (student.pvalue, student.confidence_interval().low)
    assert (found.p, found.low) == pytest.approx(expected, rel=1e-3)


def one_photo_each(first, second, raters=3):
    """Each category has a photo of each method, on which all the raters agree."""
    count = len(first)
    return grid(
        [[*first, *second]] * raters, range(count), range(count, 2 * count), [*range(count)] * 2
    )


def test_no_click_in_a_thousand_categories_means_a_low_rate():
    assert one_photo_each([1] * 1000, [0] * 1000).score(1).rate.high < 0.01


def test_a_lead_of_ten_categories_to_none_is_clear():
    lead = [1] * 10 + [0] * 190
    found = one_photo_each(lead, [0] * 200).difference(0, 1)
    assert found.p == pytest.approx(stats.ttest_1samp(lead, 0).pvalue, rel=0.01)
    assert found.p < 0.01


def test_three_alike_raters_find_eighty_against_forty():
    alike = Crowd(5, (10, 10), raters=3, rater=0, category_by_method=0, rater_by_method=0)
    assert trial(alike.at(0.4, gap=0.4), 300, seed=0).rejects >= 0.9


def test_ratings_are_estimated_like_clicks():
    stars = np.random.default_rng(0).integers(1, 6, (2, 30))  # by method and prompt
    item, rater = np.divmod(np.arange(stars.size * 4), 4)
    votes = Votes((stars.ravel()[item] - 1) / 4, rater, item, stars.size, np.tile(range(30), 2))
    found = Means(votes, np.repeat(np.eye(2), 30, axis=0) / 120).difference(0, 1)
    assert 4 * found.value == pytest.approx(np.mean(stars[0] - stars[1]))
    assert found.p == pytest.approx(stats.ttest_rel(*stars).pvalue, rel=1e-3)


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
    assert found[0].value == found[1].value
    assert found[0].p == pytest.approx(found[1].p, rel=0.05)


def test_a_difference_uses_only_categories_that_have_both_methods():
    rates = grid([[1, 1, 0]] * 2, [0, 2], [1], category=[0, 0, 1])
    assert rates.difference(0, 1).value == 0
    assert rates.difference(0, 1, category=1) is None


def test_no_votes_give_no_estimate():
    rates = grid([[-1, -1]], [0], [1])
    assert (rates.score(0), rates.difference(0, 1)) == (None, None)


def test_one_photo_each_gives_a_value_but_no_interval():
    found = grid([[1, 0]] * 20, [0], [1]).difference(0, 1)
    assert (found.value, found.low, found.p, found.caveat) == (1, None, None, Caveat.ONE_PHOTO)


@pytest.mark.parametrize("helped", [False, True], ids=["alone", "another did one photo"])
def test_one_rater_gives_an_interval_over_photos(helped):
    votes = [1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 1] * 2
    second = [[1] + [-1] * 31] if helped else []
    found = grid([votes, *second], range(0, 32, 2), range(1, 32, 2)).difference(0, 1)
    assert found.caveat == Caveat.ONE_RATER
    assert found.low < found.value < found.high


def test_unanimous_votes_leave_room_for_images_not_drawn():
    rates = grid([[1] * 10 + [0] * 10] * 20, range(10), range(10, 20))
    assert 0.6 < rates.score(0).rate.low < 0.85
    assert 0.15 < rates.score(1).rate.high < 0.4
    assert 0.8 < rates.difference(0, 1).low < 0.98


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
        assert forward.high - forward.low > 0.02
        assert (forward.p < 0.05) == (forward.low > 0 or forward.high < 0)
        assert (backward.p, -backward.high) == pytest.approx((forward.p, forward.low))


ONE = Crowd().alone()
SEVERAL = Crowd(categories=8, images=(8, 8), raters=6, rater_by_method=0.8)
MANY = Crowd(categories=200, images=(1, 1), raters=3, rater_by_method=0.8)


@pytest.mark.parametrize(
    "crowd",
    [
        ONE,
        replace(ONE, images=(10, 10), shared=5),
        SEVERAL,
        replace(SEVERAL, raters=16, seen_by=3),
        MANY,
        replace(MANY, raters=5, seen_by=1),
    ],
    ids=["one category", "shared picks", "crossed", "sparse", "three raters", "one vote a photo"],
)
def test_equal_methods_are_told_apart_about_one_time_in_twenty(crowd):
    assert 0.015 <= trial(crowd, 400, seed=0).rejects <= 0.08


def test_intervals_cover_a_real_difference():
    outcome = trial(ONE.at(0.4, gap=0.25), 500, seed=0)
    assert min(outcome.covers, outcome.covers_rate) >= 0.93
    assert outcome.rejects > 0.3


def test_the_stated_smallest_difference_is_found_about_four_times_in_five():
    gap = detectable_difference(6, (10, 10), 5)
    crowd = Crowd(categories=6, images=(10, 10), raters=5).at(0.5 - gap / 2, gap)
    assert 0.7 < trial(crowd, 200, seed=0).rejects < 0.92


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


def test_categories_that_agree_by_luck_leave_the_doubt_of_their_photos():
    votes = ([1] * 5 + [0] * 5 + [1] * 3 + [0] * 7) * 8
    first, second = ([at for at in range(160) if at // 10 % 2 == side] for side in (0, 1))
    found = grid([votes] * 6, first, second, np.arange(160) // 20).difference(0, 1)
    assert found.value - found.low == pytest.approx(1.96 * ((0.25 + 0.21) / 80) ** 0.5, rel=0.01)


def test_a_method_with_one_rater_of_its_own_gets_no_interval_against_another():
    votes = [[1] * 8 + [-1] * 8] + [[-1] * 8 + [0, 1] * 4] * 10
    found = grid(votes, range(8), range(8, 16)).difference(0, 1)
    assert (found.value, found.p, found.caveat) == (0.5, None, Caveat.FEW_RATERS)


def test_a_small_panel_of_its_own_does_not_make_a_method_lead():
    rng, crowd, leads = np.random.default_rng(0), Crowd(raters=22, images=(10, 10)), []
    for _ in range(200):
        clicks, picked = crowd.draw(rng)
        own = (clicks.rater < 2) == picked[clicks.image, 0]
        kept = Clicks(clicks.rater[own], clicks.image[own], clicks.clicked[own], clicks.category)
        leads.append(Rates(kept, picked).difference(0, 1).p < 0.05)
    assert np.mean(leads) <= 0.09
