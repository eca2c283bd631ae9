import numpy as np
import pytest
from scipy.stats import nbinom

from evaluation.stats.learning.audit import Audit, doubt_of
from evaluation.stats.learning.bounds import Mistakes, intervals
from tests.evaluation.stats.learning.studies import study, synthetic


@pytest.mark.parametrize("found", [0, 3])
def test_a_uniform_audit_gives_the_negative_binomial(found):
    answered, wrong = np.arange(2200) < 200, np.full(2200, 0.01)
    audit = Audit(np.arange(200), doubt_of(wrong[:200]))
    wrong[:200] = np.arange(200) < found
    count = audit.remaining(answered, wrong, guessed=~answered)
    assert count.quantile(0.9) == nbinom.ppf(0.9, found + 1, 200 / 2200)


def test_intervals_follow_from_counts_of_mistakes():
    precision, recall = intervals(100, Mistakes(0, 2, 10, 0), Mistakes(1, 2, 5, 0))
    assert precision == pytest.approx((0.98, 0.95, 0.99))
    assert recall == pytest.approx((0.98, 95 / 105, 1))


@pytest.mark.parametrize(
    ("pool", "raters"),
    [
        pytest.param({"gap": 3}, {}, id="a middling model"),
        pytest.param({"gap": 0}, {}, id="a useless model"),
        pytest.param({"gap": 4, "hinted": False}, {"in_hand": 3}, id="late answers"),
        pytest.param({"hidden": 0.2}, {}, id="a fifth that look like the others"),
        pytest.param({}, {"raters": 3, "error": 0.1}, id="a crowd that errs"),
    ],
)
def test_bounds_hold_in_nine_studies_of_ten(pool, raters):
    held = [study(*synthetic(1000, 0.25, seed, **pool), seed, **raters).held for seed in range(20)]
    assert sum(held) >= 18
