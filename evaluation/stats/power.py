"""The smallest difference that a study of a given size is likely to detect."""

import math

from evaluation.stats.intervals import LEVEL, Spread, combined, t_quantile

POWER = 0.8

# Variances of a click at rates near one half, where they are largest. They restate, on the scale
# of rates, the crowd that docs/statistics.md assumes; benchmarks/calibration.py checks them.
IMAGE = 0.066
CATEGORY_BY_METHOD = 0.0064
RATER_BY_METHOD = 0.0023
RESIDUAL = 0.16


def detectable_difference(
    categories: int, images: tuple[float, float], raters: int, comparisons: int = 1
) -> float | None:
    """Find the difference in click rate that a study shows four times in five.

    Parameters
    ----------
    images : pair
        How many images each of the two methods has in a category.
    raters : int
        Votes per image. The same people are taken to do every category, which is the worst case.
    comparisons : int
        How many pairs of methods Holm's correction will cover.

    Returns
    -------
    float or None
        Between 0 and 1, or None if the study is too small to show any difference.
    """
    if categories < 1 or raters < 2 or min(images) < (2 if categories == 1 else 1):
        return None
    within = (IMAGE + RESIDUAL / raters) * (1 / images[0] + 1 / images[1])
    if categories == 1:
        by_unit = Spread(within, 2 * min(images) - 2)
    else:
        by_unit = Spread((within + 2 * CATEGORY_BY_METHOD) / categories, categories - 1)
    spread = combined(by_unit, Spread(2 * RATER_BY_METHOD / raters, raters - 1))
    steps = sum(t_quantile(share, spread.freedom) for share in (1 - LEVEL / 2 / comparisons, POWER))
    difference = steps * math.sqrt(spread.variance)
    return difference if difference < 1 else None
