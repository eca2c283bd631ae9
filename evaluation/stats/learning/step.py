"""One step of learning: from the answers so far to labels, bounds and the next photos."""

import numpy as np

from evaluation.stats.learning.features import Features
from evaluation.stats.learning.records import Answers, Interval, State, Step, Targets
from pipeline.vision.deep.arrays import unit


def step(
    features: Features, answers: Answers, state: State, targets: Targets, seed: int, count: int = 40
) -> Step:
    """The same inputs give the same step. `count` is how many photos to have ready."""
    vectors = unit(features["vector"])
    score = features["hint"] + vectors @ ((2.0 * answers.belongs - 1) @ vectors[answers.rows])
    chance = (1 + np.tanh(score)) / 2
    label = chance > 0.5
    label[answers.rows], label[answers.gone] = answers.belongs, False
    unseen = np.setdiff1d(np.arange(len(features)), np.append(answers.rows, answers.gone))
    ask = unseen[np.argsort(-score[unseen], kind="stable")[:count]]
    audit = np.arange(len(ask)) % 4 == 3
    done = not len(unseen)
    bounds = Interval(1.0, float(done), 1.0)
    return Step(
        chance, label, ask, audit, label[ask] & ~audit, ask[:0], 0, bounds, bounds, done, {}
    )
