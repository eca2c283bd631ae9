"""Compare the estimator with lme4's crossed random effects, on the same simulated studies.

python -m benchmarks.mixed_models [STUDIES]    (needs R with lme4)
"""

import subprocess
import sys
import time
from io import StringIO

import numpy as np
import pandas as pd

from benchmarks.calibration import Cell
from benchmarks.markdown import row, table
from evaluation.stats.rates import Rates

CELLS = [
    Cell(3, 17, 3, 0.5, False, 0.3),
    Cell(5, 17, 3, 0.2, False, 0),
    Cell(20, 17, 3, 0.5, False, 0.3),
    Cell(20, 200, 1, 0.5, True, 0.3),
    Cell(3, 200, 1, 0.5, False, 0.8),
]
# A linear model, which estimates the same difference of rates. lme4 gives no degrees of freedom.
FIT = """
suppressMessages(library(lme4))
for (votes in split(all <- read.csv(file("stdin")), all$study)) {
    began <- proc.time()[[1]]
    model <- suppressMessages(suppressWarnings(lmer(clicked ~ first + (1 | category) + (1 | rater)
        + (1 | category:first) + (1 | rater:first) + (1 | image), votes)))
    cat(coef(summary(model))["first", 1:2], proc.time()[[1]] - began, "\\n")
}
"""


def compare(cell, studies):
    rng, ours, frames = np.random.default_rng(0), [], []
    for study in range(studies):
        clicks, picked = cell.crowd.at(cell.rate).draw(rng)
        began = time.process_time()
        found = Rates(clicks, picked).difference(0, 1)
        ours.append((found.value, found.spread.variance**0.5, time.process_time() - began, found.p))
        columns = {"rater": clicks.rater, "image": clicks.image, "clicked": clicks.clicked * 1}
        columns |= {"category": clicks.category[clicks.image], "first": picked[clicks.image, 0] * 1}
        frames.append(pd.DataFrame(columns | {"study": study}))
    votes = pd.concat(frames).to_csv(index=False)
    fitted = subprocess.check_output(["Rscript", "-e", FIT], input=votes, text=True)
    value, error, seconds, p = np.transpose(ours)
    their_value, their_error, their_seconds = np.loadtxt(StringIO(fitted)).T
    row(
        cell,
        f"{abs(value - their_value).max():.0e}",
        f"{np.median(error / their_error):.2f}",
        float(np.mean(p < 0.05)),
        float(np.mean(abs(their_value) > 1.96 * their_error)),
        f"{np.median(their_seconds) / np.median(seconds):.0f}",
    )


if __name__ == "__main__":
    figures = ("Largest gap in estimates", "Our standard error over theirs")
    table("Cell", *figures, "Our false positives", "Theirs", "Times faster")
    for cell in CELLS:
        compare(cell, int(sys.argv[1]) if len(sys.argv) > 1 else 300)
