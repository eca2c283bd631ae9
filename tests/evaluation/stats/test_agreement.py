import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.stats.agreement import agreement
from evaluation.stats.clicks import Clicks
from tests.evaluation.stats.crowds import Crowd


def measure(votes):
    """Agreement in a raters x images grid, in which NaN means not seen."""
    votes = np.array(votes, dtype=float)
    rater, image = np.nonzero(~np.isnan(votes))
    return agreement(Clicks(rater, image, votes[rater, image] == 1, np.zeros(votes.shape[1], int)))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 6))
def test_alpha_equals_the_krippendorff_packages(seed, raters):
    votes = np.random.default_rng(seed).choice([0, 1, np.nan], (raters, 30))
    expected = krippendorff.alpha(votes, level_of_measurement="nominal")
    assert measure(votes).alpha.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("votes", "reason"),
    [([[np.nan]], "two votes"), ([[1, 0]], "two votes"), ([[1, 1], [1, 1]], "same")],
)
def test_undefined_alpha_gives_its_reason(votes, reason):
    found = measure(votes)
    assert found.alpha is None
    assert reason in found.reason


def test_full_agreement_keeps_an_interval():
    alpha = measure([[1, 0] * 10] * 3).alpha
    assert (alpha.value, alpha.low, alpha.high) == pytest.approx((1, 0.85, 1))


def test_interval_covers_the_alpha_of_a_huge_crowd():
    rng = np.random.default_rng(0)
    crowd = {"categories": 1, "category": 0, "category_by_method": 0}
    truth = agreement(Crowd(images=(1500, 1500), raters=300, **crowd).draw(rng)[0]).alpha.value
    found = [agreement(Crowd(raters=10, **crowd).draw(rng)[0]).alpha for _ in range(300)]
    assert 0.9 < np.mean([alpha.low <= truth <= alpha.high for alpha in found]) < 0.995
