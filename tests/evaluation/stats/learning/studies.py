"""Whole studies on arrays, with simulated raters, for the tests and benchmarks of learning."""

import json
from dataclasses import dataclass, field

import numpy as np

from evaluation.stats.clicks import Clicks
from evaluation.stats.consensus import dawid_skene
from evaluation.stats.learning.features import pack
from evaluation.stats.learning.records import Answers, Step, Targets
from evaluation.stats.learning.step import step

PAGE = 40
NONE = np.zeros(0, np.intp)


def synthetic(size, share, seed=0, gap=5.0, hidden=0.0, hinted=True):
    """Features and truth. Those that belong lie `gap` apart, but for a `hidden` share of them."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(size) < round(size * share)
    shows = truth & (rng.random(size) >= hidden)
    cue = gap * (shows - 0.5) + rng.normal(size=size)
    vectors = rng.normal(0, 0.2, (size, 8))
    return pack(vectors, cue[:, None], 2 * cue * hinted), truth


def sure_answers(rows, truth, gone=NONE):
    rows = np.asarray(rows, np.intp)
    every = np.ones(len(rows), bool)
    return Answers(rows, truth[rows], np.ones(len(rows)), every, ~every, gone)


def measure(label, truth):
    """Precision and recall."""
    right = (label & truth).sum()
    return right / label.sum() if label.any() else 1.0, right / truth.sum() if truth.any() else 1.0


def crowd_answers(rows, votes):
    """From (raters, pool) votes, by the consensus that a study uses."""
    rater, image = np.indices((len(votes), len(rows))).reshape(2, -1)
    agreed = dawid_skene(Clicks(rater, image, votes[:, rows].ravel(), np.zeros(len(rows), int)))
    split = votes[:, rows].any(axis=0) & ~votes[:, rows].all(axis=0)
    return Answers(rows, agreed.label, agreed.confidence, np.ones(len(rows), bool), split, NONE)


@dataclass
class Outcome:
    seen: int = 0
    clicks: int = 0  # ticks, unticks and submits, of the first rater
    reached: int | None = None  # photos seen when the labels first met the targets, in truth
    taught: int | None = None  # those of them that were not audit photos
    held: bool = True  # whether the bounds did, at the end
    always_held: bool = True
    precision: float = 0
    recall: float = 0
    last: Step | None = field(default=None, repr=False)


def study(features, truth, seed=0, targets=Targets(), raters=1, error=0.0, in_hand=1):  # noqa: B008
    """Run to the end. As on the site, a page is dealt before the answers in hand are learnt."""
    rng = np.random.default_rng([seed, 1])
    votes = truth ^ (rng.random((raters, len(truth))) < error)
    rows, hand, state, outcome = NONE, [], {}, Outcome()
    while True:
        alone = raters == 1 or not len(rows)
        answers = sure_answers(rows, votes[0]) if alone else crowd_answers(rows, votes)
        now = step(features, answers, state, targets, seed, count=PAGE * (in_hand + 1))
        state = json.loads(json.dumps(now.state))
        record(outcome, now, truth, targets, len(rows))
        if now.done:
            return outcome
        dealt = np.concatenate([NONE, *(page for page, _ in hand)])
        places = np.flatnonzero(~np.isin(now.ask, dealt))
        while len(places) and len(hand) <= in_hand:
            hand.append((now.ask[places[:PAGE]], now.suggest[places[:PAGE]]))
            places = places[PAGE:]
        page, ticked = hand.pop(rng.integers(min(in_hand, len(hand))) if in_hand else 0)
        outcome.clicks += 1 + int((ticked != votes[0, page]).sum())
        rows = np.append(rows, page)


def record(outcome, now, truth, targets, seen):
    precision, recall = measure(now.label, truth)
    outcome.seen, outcome.last, outcome.precision, outcome.recall = seen, now, precision, recall
    outcome.held = precision >= now.precision.low - 1e-9 and recall >= now.recall.low - 1e-9
    outcome.always_held &= outcome.held
    if outcome.reached is None and precision >= targets.precision and recall >= targets.recall:
        outcome.reached, outcome.taught = seen, seen - now.audited
