import json

import numpy as np
import pytest

from evaluation.stats.learning.records import Answers, Targets
from evaluation.stats.learning.step import step
from tests.evaluation.stats.learning.studies import NONE, study, sure_answers, synthetic

TARGETS = Targets()


def after_pages(features, truth, pages):
    rows, state = NONE, {}
    for _ in range(pages):
        now = step(features, sure_answers(rows, truth), state, TARGETS, seed=0)
        rows, state = np.append(rows, now.ask), now.state
    return rows, state


def test_a_clear_pool_is_labelled_from_a_small_part():
    outcome = study(*synthetic(5000, share=0.2))
    assert outcome.seen <= 400
    assert outcome.precision >= outcome.last.precision.low >= 0.95
    assert outcome.recall >= outcome.last.recall.low >= 0.90


def test_higher_targets_and_confidence_take_more_photos():
    pool = synthetic(3000, share=0.2)
    usual = study(*pool).seen
    assert study(*pool, targets=Targets(recall=0.98)).seen > usual
    assert study(*pool, targets=Targets(confidence=0.999)).seen > usual


def test_targets_of_one_leave_no_mistake():
    outcome = study(*synthetic(700, share=0.2, gap=3), targets=Targets(1, 1))
    assert (outcome.precision, outcome.recall) == (1, 1)


@pytest.mark.parametrize("size", [1, 5, 60])
@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_tiny_pools_end_with_the_right_labels(size, share):
    features, truth = synthetic(size, share)
    assert (study(features, truth).last.label == truth).all()


def test_nothing_is_proven_without_an_audit():
    features, truth = synthetic(2000, share=0.2)
    now = step(features, sure_answers(np.arange(300), truth), {}, TARGETS, seed=0)
    assert not now.done
    assert now.recall.low < 0.1 < 0.9 < now.recall.value


def test_a_step_ignores_the_order_of_answers_and_can_be_repeated():
    features, truth = synthetic(2000, share=0.1)
    rows, state = after_pages(features, truth, 3)
    first = step(features, sure_answers(rows, truth), state, TARGETS, seed=0)
    for given in (state, json.loads(json.dumps(first.state))):
        again = step(features, sure_answers(rows[::-1], truth), given, TARGETS, seed=0)
        assert again.ask.tolist() == first.ask.tolist()
        assert (again.state, again.recall) == (first.state, first.recall)


def test_withdrawn_audit_answers_are_asked_again_and_the_study_reopens():
    features, truth = synthetic(2000, share=0.2)
    rows, state = after_pages(features, truth, 12)
    assert step(features, sure_answers(rows, truth), state, TARGETS, seed=0).done
    now = step(features, sure_answers(rows[:40], truth), state, TARGETS, seed=0)
    assert not now.done
    assert set(now.ask[now.audit]) >= set(state["rejected"][0]) - set(rows[:40])


def test_a_ticked_photo_in_a_raters_hands_is_never_drawn():
    features, truth = synthetic(2000, share=0.5)
    answers = sure_answers(np.arange(200), truth)._replace(suggested=np.arange(200, 1800))
    now = step(features, answers, {}, TARGETS, seed=0)
    assert now.audit.any()
    assert now.ask[now.audit].min() >= 1800


def test_the_model_breaks_a_split_vote_but_never_a_sure_answer():
    features, truth = synthetic(1000, share=0.3, gap=8)
    split, unfinished, ruled = np.flatnonzero(~truth)[:3]
    rows, belongs = np.arange(200), truth[:200].copy()
    confidence, final = np.full(200, 0.99), rows != unfinished
    belongs[[split, unfinished, ruled]] = True
    confidence[[split, unfinished, ruled]] = 0.7, 0.7, 1
    now = step(
        features,
        Answers(rows, belongs, confidence, final, confidence < 1, NONE),
        {},
        TARGETS,
        seed=0,
    )
    assert now.label[[split, unfinished, ruled]].tolist() == [False, True, True]
    assert now.recheck.tolist() == [unfinished]


def test_a_small_dense_pool_takes_few_clicks():
    outcome = study(*synthetic(300, share=0.5))
    assert outcome.clicks <= 25
    assert outcome.precision == 1


@pytest.mark.parametrize("seed", range(12))
def test_any_history_keeps_the_promises_of_a_step(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([3, 90, 800]))
    features, truth = synthetic(size, rng.choice([0, 0.1, 0.5, 1]), seed, gap=rng.uniform(0, 6))
    rows, gone, state = NONE, NONE, {}
    for _ in range(10):
        targets = Targets(*rng.choice([0.5, 0.9, 0.99], 3))
        now = step(features, sure_answers(rows, truth, gone), state, targets, seed)
        unseen = size - len(rows) - len(gone)
        assert (now.label[rows] == truth[rows]).all()
        assert not now.label[gone].any()
        assert len(set(now.ask) - set(rows) - set(gone)) == len(now.ask)
        assert now.done or len(now.ask) >= min(40, unseen) > 0
        assert not (now.audit & now.suggest).any()
        for interval, target in ((now.precision, targets[0]), (now.recall, targets[1])):
            assert 0 <= interval.low <= interval.value <= interval.high <= 1
            assert not now.done or interval.low >= target

        state = json.loads(json.dumps(now.state, allow_nan=False))
        gone = np.union1d(gone, rng.integers(size, size=rng.integers(3)))
        rows = np.setdiff1d(np.append(rows, now.ask[rng.random(len(now.ask)) < 0.7]), gone)
        rows = rows[rng.random(len(rows)) < 0.9]
        truth = truth ^ (rng.random(size) < 0.01)


def test_lone_votes_stand_and_count_against_the_model_in_the_audit():
    features, truth = synthetic(3000, 0.2, hidden=0.3)
    rows, state = NONE, {}
    for _ in range(12):
        sure = step(features, sure_answers(rows, truth), state, TARGETS, seed=0)
        rows, state = np.union1d(rows, sure.ask), sure.state
    answers = sure_answers(rows, truth)
    sure = step(features, answers, state, TARGETS, seed=0)
    unsure = answers._replace(confidence=np.full(len(rows), 0.8))
    now = step(features, unsure, state, TARGETS, seed=0)
    assert now.label[rows].tolist() == truth[rows].tolist()
    assert now.recall.low <= sure.recall.low < 0.8
