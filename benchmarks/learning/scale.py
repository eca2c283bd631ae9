"""Large pools of noisy copies of the VOC photos. Copies are easier to learn than new photos."""

import json
import time
import tracemalloc

import numpy as np

from benchmarks.markdown import row, table
from evaluation.stats.learning.features import looks_wanted
from evaluation.stats.learning.records import Targets
from evaluation.stats.learning.step import step
from tests.evaluation.stats.learning.studies import study, sure_answers


def large_pool(photos, size, words):
    """Those with a look are chosen at random, not by the cascade, and so help less."""
    rng = np.random.default_rng(0)
    rows = rng.choice(photos.sets["voc"], size)
    named = photos.named(rows, words, np.arange(looks_wanted(size)))
    features = np.concatenate([*photos.describe(rows, named)])
    for part in np.array_split(features["vector"], 50):
        part[:] = (part + rng.integers(-12, 13, part.shape)).clip(-127, 127)
    return features, photos.truth[words, "relevant"][rows]


def scale(photos, seeds):
    table(
        "Photos",
        "Seen",
        "Bounds hold",
        "Recall",
        "Step, CPU s",
        "Features, MB",
        "Step, MB",
        "State, kB",
    )
    features, truth = large_pool(photos, 100_000, "horse")
    outcome = study(features, truth)
    for copies in (1, 10):
        pool = np.tile(features, copies)
        answers = sure_answers(np.arange(outcome.seen), truth)
        tracemalloc.start()
        start = time.process_time()
        state = step(pool, answers, outcome.last.state, Targets(), seed=0).state
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        result = (outcome.seen, outcome.held, outcome.recall) if copies == 1 else ("",) * 3
        sizes = pool.nbytes // 10**6, peak // 10**6, len(json.dumps(state)) // 1000
        row(f"{len(pool):,}", *result, f"{seconds:.2f}", *sizes)
