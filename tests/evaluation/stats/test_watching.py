import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.stats.intervals import Caveat, Estimate, Spread, difference_interval
from evaluation.stats.power import detectable_difference
from evaluation.stats.watching import Watch
from tests.evaluation.stats.crowds import Crowd, watched

SMALL = Crowd(categories=6, images=(10, 10), raters=5)


def test_the_boundary_is_obrien_and_flemings():
    """Lan and DeMets's constant for continuous reading, at 5% on two sides, is 2.241."""
    difference = difference_interval(0.5, 0.5, Spread(0.01**2, 1e9))
    assert Watch(25, 100).allow_for(difference).high == pytest.approx(0.01 * 2.241 * 2, rel=1e-3)


@given(st.floats(0, 1), st.floats(0, 1), st.integers(1, 120), st.integers(0, 3), st.integers(1, 50))
def test_watching_only_widens_and_its_interval_agrees_with_its_p(a, b, pages, extensions, freedom):
    fixed = difference_interval(a, b, Spread(0.001, freedom))
    found = Watch(pages, 100, extensions).allow_for(fixed)
    assert (found.low <= fixed.low, found.high >= fixed.high, found.p >= fixed.p) == (True,) * 3
    assert (found.p < 0.05) == (found.low > 0 or found.high < 0)


def test_the_first_of_several_raters_decides_nothing():
    alone = Estimate(0.9, 0.8, 1, 1e-9, Caveat.ONE_RATER, Spread(0.001, 16))
    assert Watch(17, 34).allow_for(alone) == Estimate(0.9, caveat=Caveat.FEW_RATERS)
    assert Watch(17, 34, expects_raters=False).allow_for(alone).p < 0.05


def test_equal_methods_that_are_read_after_every_page_seldom_lead():
    rng = np.random.default_rng(0)
    assert np.mean([watched(SMALL, rng) is not None for _ in range(150)]) <= 0.07


def test_a_large_difference_stops_early():
    gap, rng = 2 * detectable_difference(6, (10, 10), 5), np.random.default_rng(0)
    crowd = SMALL.at(0.5 - gap / 2, gap)
    assert np.median([watched(crowd, rng) or 1 for _ in range(40)]) <= 0.6


def test_three_raters_with_strong_tastes_are_not_caught_agreeing_by_chance():
    crowd, rng = Crowd(30, (1, 1), raters=3, rater_by_method=1), np.random.default_rng(0)
    assert np.mean([watched(crowd, rng) is not None for _ in range(80)]) <= 0.07
