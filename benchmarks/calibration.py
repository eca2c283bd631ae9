"""Check the tests, intervals and power on a grid of simulated crowds.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.calibration [--tastes SD ...] [--raters N ...]
"""

import argparse
from dataclasses import dataclass
from itertools import product
from multiprocessing import Pool

import numpy as np

from benchmarks.markdown import row, table
from evaluation.stats.power import detectable_difference
from tests.evaluation.stats.crowds import Crowd, trial

RATERS, CATEGORIES, PHOTOS = (2, 3, 5, 20, 200), (1, 3, 17, 200, 1000), (1, 3, 20)
RATES = (0.01, 0.2, 0.5, 0.95)
SEEN_BY = {2: 1, 3: 2, 5: 2, 20: 3, 200: 3}  # of the raters, in a sparse design
# The fewest and most studies of a cell, and the votes that may be spent in between.
FIRST_LOOK, SECOND_LOOK = (15, 400, 3e6), (60, 3000, 4e7)


@dataclass(frozen=True)
class Cell:
    raters: int
    categories: int
    photos: int
    rate: float
    sparse: bool
    taste: float

    def __str__(self):
        design = f"{self.raters} {'sparse' if self.sparse else 'crossed'} raters"
        size = f"{self.categories:,} × {self.photos}"
        return f"{design}, {size}, rate {self.rate:.0%}, taste {self.taste}"

    @property
    def crowd(self):
        seen_by = SEEN_BY[self.raters] if self.sparse else None
        crowd = Crowd(
            self.categories, (self.photos,) * 2, 0, self.raters, seen_by, rater_by_method=self.taste
        )
        return crowd.alone() if self.categories == 1 else crowd

    def studies(self, fewest, most, budget):
        votes = (self.crowd.seen_by or self.raters) * self.categories * 2 * self.photos
        return int(np.clip(budget / votes, fewest, most))

    def gap(self, deviation):
        """One that a test which knows the variance finds about four times in five."""
        sign, gap = (1 if self.rate < 0.9 else -1), 0
        for _ in range(20):
            other = self.rate + sign * gap
            growth = (1 + other * (1 - other) / (self.rate * (1 - self.rate))) / 2
            gap = min(2.8 * max(deviation, 1e-4) * growth**0.6, 0.9 * max(self.rate, 1 - self.rate))
        return sign * gap


def measure(cell):
    """A cell that seems to miss a bound is run again, afresh and longer, and that run counts."""
    most_false, least_covered = (0.07, 0.92) if cell.raters >= 5 else (0.09, 0.9)

    def run(crowd, seed):
        found = trial(crowd, cell.studies(*FIRST_LOOK), [*design, seed])
        if found and (
            (not crowd.effect and found.rejects > most_false)
            or min(found.covers, found.covers_rate) < least_covered
        ):
            return trial(crowd, cell.studies(*SECOND_LOOK), [*design, seed, 1])
        return found

    design = [
        cell.raters,
        cell.categories,
        cell.photos,
        int(100 * cell.rate),
        cell.sparse,
        int(10 * cell.taste),
    ]
    if not (equal := run(cell.crowd.at(cell.rate), 0)):
        return None
    return cell, equal, run(cell.crowd.at(cell.rate, cell.gap(equal.deviation)), 1)


def worst(name, figures, is_bad, highest):
    """`figures` has a cell, a value and its number of studies for each cell."""
    cells, values, studies = zip(*figures, strict=True)
    known = [at for at in range(len(cells)) if studies[at] >= 200]
    at = (max if highest else min)(known, key=values.__getitem__)
    bad = sum(map(is_bad, values))
    row(
        name,
        float(np.mean(values)),
        f"{bad} of {len(cells)}",
        float(values[at]),
        f"{cells[at]} ({studies[at]:,} studies)",
    )


def report(results):
    table("Figure", "Mean", "Cells past the bound", "Worst", "Its cell")
    for name, few, most_false, least_covered in (
        ("5 or more", False, 0.07, 0.92),
        ("2 or 3", True, 0.09, 0.9),
    ):
        chosen = [each for each in results if (each[0].raters < 5) == few]
        if not chosen:
            continue
        false = [(cell, equal.rejects, equal.studies) for cell, equal, _ in chosen]
        worst(f"False positives, {name} raters", false, lambda x, most=most_false: x > most, True)
        for what, field in (("a difference", "covers"), ("a rate", "covers_rate")):
            lowest = [
                (cell, *min((getattr(each, field), each.studies) for each in trials))
                for cell, *trials in chosen
            ]
            worst(
                f"Covers {what}, {name} raters",
                lowest,
                lambda x, least=least_covered: x < least,
                False,
            )
    for raters, tasteful in product((5, 20, 200), (False, True)):
        lost = [
            (cell, real.known_variance_rejects - real.rejects, real.studies)
            for cell, _, real in results
            if (cell.raters, cell.taste > 0) == (raters, tasteful) and cell.categories >= 17
        ]
        if lost:
            name = f"Power lost, {raters} raters {'with' if tasteful else 'without'} tastes"
            worst(name, lost, lambda x: x > 0.1, True)


def special_cases():
    table("80% against 40%, three alike raters, 5 categories of 10 and 10", "Power")
    for name, deviations in {
        "Photos and categories all alike": (0, 0, 0, 0),
        "Photos differ (1.5), and categories (0.7)": (1.5, 0.8, 0.7, 0),
        "The lead differs between categories too (0.5)": (1.5, 0.8, 0.7, 0.5),
    }.items():
        spreads = dict(
            zip(("image", "rater", "category", "category_by_method"), deviations, strict=True)
        )
        crowd = Crowd(5, (10, 10), raters=3, rater_by_method=0, **spreads)
        row(name, trial(crowd.at(0.4, gap=0.4), 2000, 0).rejects)

    table("Categories", "Picks", "Raters", "Smallest difference stated", "Power there")
    for size in [(1, (20, 10), 20), (5, (10, 10), 10), (17, (20, 10), 20), (17, (10, 10), 5)]:
        gap, crowd = detectable_difference(*size), Crowd(*size[:2], raters=size[2])
        crowd = (crowd.alone() if size[0] == 1 else crowd).at(0.5 - gap / 2, gap)
        row(
            size[0],
            "{} and {}".format(*size[1]),
            size[2],
            f"{gap:.2f}",
            trial(crowd, 1000, 2).rejects,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--tastes", type=float, nargs="+", default=[0, 0.3])
    parser.add_argument("--raters", type=int, nargs="+", default=RATERS, choices=RATERS)
    options = parser.parse_args()
    grid = product(options.raters, CATEGORIES, PHOTOS, RATES, (False, True), options.tastes)
    with Pool() as pool:
        report([*filter(None, pool.imap_unordered(measure, [Cell(*cell) for cell in grid]))])
        special_cases()
