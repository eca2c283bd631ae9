import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.stats.clicks import Clicks
from evaluation.stats.consensus import RULES, dawid_skene, majority


def clicks_of(table):
    """Votes from a table of raters by photos, in which -1 is a photo not seen."""
    table = np.asarray(table, dtype=int)
    rater, image = np.nonzero(table >= 0)
    return Clicks(rater, image, table[rater, image] == 1, np.zeros(table.shape[1], dtype=int))


def crowd(accuracies, photos=400):
    rng = np.random.default_rng(0)
    truth = rng.random(photos) < 0.5
    right = rng.random((len(accuracies), photos)) < np.array(accuracies)[:, None]
    return clicks_of(truth == right), truth


tables = st.integers(1, 8).flatmap(
    lambda photos: st.lists(
        st.lists(st.integers(-1, 1), min_size=photos, max_size=photos), min_size=1, max_size=8
    )
)


def test_majority_counts_ticks_and_a_tie_is_no():
    agreed = majority(clicks_of([[1, 1, 0], [1, 0, 0], [0, -1, 1]]))
    assert agreed.label.tolist() == [True, False, False]
    assert agreed.confidence[1] == 0.5


def test_three_careful_raters_outweigh_six_guessers():
    clicks, truth = crowd([0.92] * 3 + [0.5] * 6)
    assert np.mean(majority(clicks).label == truth) < 0.88
    assert np.mean(dawid_skene(clicks).label == truth) > 0.96


def test_each_raters_accuracy_is_recovered():
    accuracies = [0.95, 0.9, 0.85, 0.7, 0.5, 0.2]
    assert dawid_skene(crowd(accuracies, 2000)[0]).accuracy == pytest.approx(accuracies, abs=0.04)


def test_confidence_does_not_overstate_how_often_labels_are_right():
    clicks, truth = crowd([0.8, 0.75, 0.7, 0.65, 0.6], 4000)
    agreed = dawid_skene(clicks)
    assert 0 < np.mean(agreed.label == truth) - agreed.confidence.mean() < 0.1


def test_a_lone_raters_few_noes_are_kept():
    ticks = [1] * 97 + [0] * 3
    assert dawid_skene(clicks_of([ticks])).label.tolist() == ticks


@pytest.mark.parametrize("rule", RULES.values())
def test_three_who_agree_settle_a_photo_but_two_or_a_split_do_not(rule):
    clear = [1, 0] * 20
    clicks = clicks_of([[*clear, 1, 1], [*clear, 1, 1], [*clear, -1, 0]])
    assert rule(clicks).settled(quota=9).tolist() == [True] * 40 + [False, False]
    assert rule(clicks).settled(quota=3).tolist() == [True] * 40 + [False, True]


@given(tables, st.sampled_from(list(RULES.values())))
def test_a_label_is_one_that_a_rater_gave(table, rule):
    clicks = clicks_of(table)
    agreed = rule(clicks)
    assert not agreed.label[clicks.chosen == 0].any()
    assert agreed.label[(clicks.chosen == clicks.shown) & (clicks.shown > 0)].all()
    assert ((agreed.confidence >= 0.5) & (agreed.confidence <= 1)).all()


@given(tables)
def test_the_order_of_raters_and_photos_does_not_matter(table):
    turned = dawid_skene(clicks_of(np.flip(table))).confidence[::-1]
    assert turned == pytest.approx(dawid_skene(clicks_of(table)).confidence, abs=1e-3)
