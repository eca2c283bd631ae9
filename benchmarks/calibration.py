"""Check the tests, intervals and power on simulated crowds.

python -m benchmarks.calibration [STUDIES]
"""

import sys
from dataclasses import replace

from scipy.optimize import brentq

from evaluation.stats.power import detectable_difference
from tests.evaluation.stats.crowds import Crowd, trial

DESIGNS = {
    "Every rater does every category": Crowd(),
    "Raters do three categories each": Crowd(categories_each=3),
    "Half the picks shared (10 and 10)": Crowd(images=(10, 10), shared=5),
    "Half the smaller method's picks shared": Crowd(shared=5),
    "Five raters, a fifth of votes missing": Crowd(raters=5, unseen=0.2),
    "Rates near 0.2": Crowd(base=-2),
    "Four categories": Crowd(categories=4),
}


def gap(crowd):
    return crowd.overall_rates @ [1, -1]


def with_gap(crowd, difference):
    effect = brentq(lambda effect: gap(replace(crowd, effect=effect)) - difference, 0, 30)
    return replace(crowd, effect=effect)


def alone(crowd):
    """One category of the study, in which the methods differ by the stated effect only."""
    return replace(crowd, categories=1, category=0, category_by_method=0)


def row(*cells):
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|")


def table(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def main(studies):
    table("Design", "Scope", "False positives", "Covers a difference", "Covers a rate", "Power")
    for seed, (name, crowd) in enumerate(DESIGNS.items()):
        for scope, design, count, difference in [
            ("overall", crowd, studies, 0.1),
            ("one category", alone(crowd), 2 * studies, 0.3),
        ]:
            equal = trial(design, count, [seed, 0])
            real = trial(with_gap(design, difference), count, [seed, 1])
            power = f"{real['rejects']:.0%} at {difference}"
            row(name, scope, equal["rejects"], real["covers"], real["covers rate"], power)

    table("Categories", "Picks", "Raters", "Smallest difference stated", "Power there")
    for size in [(1, (20, 10), 20), (5, (10, 10), 10), (17, (20, 10), 20), (17, (10, 10), 5)]:
        difference = detectable_difference(*size)
        crowd = Crowd(categories=size[0], images=size[1], raters=size[2])
        crowd = with_gap(alone(crowd) if size[0] == 1 else crowd, difference)
        power = trial(crowd, studies // 2, 2)["rejects"]
        row(size[0], "{} and {}".format(*size[1]), size[2], f"{difference:.2f}", power)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
