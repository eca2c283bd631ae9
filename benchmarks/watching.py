"""Read simulated studies after every page, and stop at the first lead.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.watching [STUDIES]
"""

import sys
from dataclasses import replace
from multiprocessing import Pool

import numpy as np

from benchmarks.markdown import row, table
from evaluation.stats.power import detectable_difference
from tests.evaluation.stats.crowds import Crowd, watched

PAPERS = Crowd()
PROMPTS = Crowd(60, (1, 1), raters=3, rater_by_method=0.8)
DESIGNS = {
    "17 categories, 20 raters in turn": (PAPERS, {}),
    "17 categories, 5 raters at once": (replace(PAPERS, raters=5), {"at_once": True}),
    "17 categories, 3 raters in turn": (replace(PAPERS, raters=3), {}),
    "17 categories, 5 raters in turn, strong tastes": (
        replace(PAPERS, raters=5, rater_by_method=0.8),
        {},
    ),
    "5 categories, 10 raters in turn": (Crowd(5, (10, 10), raters=10), {}),
    "1 category, 20 raters": (PAPERS.alone(), {}),
    "60 prompts, 3 raters in turn, strong tastes": (PROMPTS, {}),
    "60 prompts, each for 2 of 20 raters": (
        replace(PROMPTS, raters=20, seen_by=2, rater_by_method=0.3),
        {"at_once": True},
    ),
    "5 categories, 5 raters, enlarged to 10": (Crowd(5, (10, 10), raters=10), {"planned": 0.5}),
}


def measure(name, studies):
    crowd, options = DESIGNS[name]
    rng = np.random.default_rng(0)
    false = np.mean([watched(crowd, rng, **options) is not None for _ in range(studies)])
    raters = round((crowd.seen_by or crowd.raters) * options.get("planned", 1))
    gap = 2 * detectable_difference(crowd.categories, crowd.images, raters)
    if gap >= 1 or "planned" in options:
        return name, false, "", ""
    real = crowd.at(0.5 - gap / 2, gap)
    stops = [watched(real, rng, **options) or 1 for _ in range(studies // 4)]
    return name, false, f"{gap:.2f}", float(np.median(stops))


if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    table(
        "Design",
        "Equal methods called different",
        "Twice the planned difference",
        "Its median stop",
    )
    with Pool() as pool:
        for cells in pool.starmap(measure, [(name, studies) for name in DESIGNS], chunksize=1):
            row(*cells)
