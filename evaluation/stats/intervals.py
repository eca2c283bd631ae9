"""From a value and its variance to a 95% interval and a p-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, cached_property

import numpy as np

LEVEL = 0.05
DOUBT = 0.25  # the variance of a vote at its largest


class Caveat(StrEnum):
    """What an interval lacks, in words that can stand beside it or in its place."""

    ONE_PHOTO = "needs a second photo"
    ONE_RATER = "for one rater only"
    ONE_PROMPT = "for one prompt only"
    FEW_PROMPTS = "needs more prompts for each model"
    FEW_RATERS = "needs more raters for each method"

    @property
    def sentence(self) -> str:
        return f"The interval {'speaks ' if self.startswith('for ') else ''}{self}."


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. Whatever the votes cannot supply is None."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    caveat: Caveat | None = None
    spread: "Spread | None" = None  # of a difference
    raters: float = math.inf  # behind that spread, counted by their weight
    limit: float = math.inf  # the furthest that a difference can be from zero

    def negated(self) -> "Estimate":
        """The difference the other way round. Zero keeps its sign."""
        low, high = (None if end is None else 0.0 - end for end in (self.high, self.low))
        return replace(self, value=0.0 - self.value, low=low, high=high)


@dataclass(frozen=True)
class Spread:
    """An estimated variance, and the degrees of freedom behind it."""

    variance: float
    freedom: float

    @cached_property
    def critical(self) -> float:
        return t_quantile(1 - LEVEL / 2, self.freedom)

    @property
    def margin(self) -> float:
        return self.critical * math.sqrt(self.variance)

    def p(self, value: float) -> float:
        """Test, two-sided, whether `value` could be zero."""
        from scipy.special import stdtr

        return float(2 * stdtr(self.freedom, -abs(value) / math.sqrt(self.variance)))


def t_quantile(share: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, share))


def combined(*parts: Spread) -> Spread:
    """Add variances so that their squared margins add too [1]_.

    Satterthwaite's rule gives too many degrees of freedom where a part has only one or two.

    References
    ----------
    .. [1] Banerjee, "On Confidence Interval for Two-Means Problem Based on Separate Estimates of
       Variances and Tabulated Values of t-Table", Sankhyā A 23(4), 1961.
    """
    variance = sum(part.variance for part in parts)
    critical = math.sqrt(sum(part.margin**2 for part in parts) / variance)
    criticals, reciprocals = _critical_values()
    return Spread(variance, 1 / float(np.interp(math.log(critical), criticals, reciprocals)))


@cache
def _critical_values() -> tuple[list[float], list[float]]:
    """The logarithms of Student's critical values, by the reciprocal of their freedom."""
    reciprocals = np.linspace(1e-7, 1, 400).tolist()
    return [math.log(Spread(1, 1 / each).critical) for each in reciprocals], reciprocals


def wilson(rate: float, size: float, critical: float = 1.96) -> Estimate:
    """Wilson's interval for a share of `size` independent trials. It stays within 0 and 1."""
    pull = critical**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(
        rate, max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))
    )


def share_interval(share: float, items: int, spread: Spread) -> Estimate:
    """Wilson's interval, for as many independent votes as would vary this much.

    Near 0 or 1 a few photos make all the difference, and may have been missed. So that number
    is drawn towards the number of photos, as if one more had stood out. Raters' leniency
    multiplies a rare share, so the end towards one half may reach further still.
    """
    doubt = DOUBT / items
    size = (share * (1 - share) + doubt) / (spread.variance + doubt / items)
    found = wilson(share, size, spread.critical)
    step = math.copysign(spread.margin, 0.5 - share)
    inward = min(share + step * _growth(share, 0, step), 0.5, key=lambda end: abs(end - share))
    ends = [end for end in (found.low, found.high, inward) if end is not None]
    return Estimate(share, min(ends), max(ends))


def difference_interval(first: float, second: float, spread: Spread) -> Estimate:
    """Student's interval and test for two shares. The end away from zero may reach further."""
    difference = round(first - second, 13)
    near = math.copysign(spread.margin, difference)
    far = near * _growth(first, second, near) if difference else near
    low, high = sorted([difference - near, difference + far])
    ends = max(-1.0, low), min(1.0, high)
    return Estimate(difference, *ends, spread.p(difference), spread=spread, limit=1.0)


def _growth(first: float, second: float, step: float) -> float:
    """How much more two shares would vary if their difference moved by `step`; at least 1.

    Shares near 0 or 1 vary least, so a difference that came out too small also seems too sure.
    """
    a, b = first * (1 - first), second * (1 - second)
    if not (now := math.hypot(a, b)):
        return 1
    moved = (first + step * (a / now) ** 2, second - step * (b / now) ** 2)
    return min(2, max(1, math.hypot(*(max(0, share * (1 - share)) for share in moved)) / now))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust a family of p-values by Holm's method. Tests that could not be made stay None."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    steps = np.maximum.accumulate([p * (len(made) - rank) for rank, (p, _) in enumerate(made)])
    adjusted = {index: min(1.0, float(step)) for (_, index), step in zip(made, steps, strict=True)}
    return [adjusted.get(index) for index in range(len(p_values))]
