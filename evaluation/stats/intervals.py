"""From a value and its variance to a 95% interval and a p-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. Whatever the votes cannot supply is None."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class Spread:
    """An estimated variance, and the degrees of freedom behind it."""

    variance: float
    freedom: float

    @property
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


def satterthwaite(variance: float, parts: Sequence[Spread]) -> Spread:
    """Give a variance the degrees of freedom of the mean squares that it was made from [1]_.

    References
    ----------
    .. [1] Satterthwaite, Biometrics Bulletin 2(6), 1946.
    """
    most = sum(part.freedom for part in parts)
    noise = sum(part.variance**2 / part.freedom for part in parts)
    return Spread(variance, max(1, min(variance**2 / noise, most) if noise else most))


def wilson(rate: float, size: float, critical: float = 1.96) -> Estimate:
    """Wilson's interval for a share of `size` independent trials. It stays within 0 and 1."""
    pull = critical**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(
        rate, max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))
    )


def rate_interval(rate: float, images: int, spreads: Sequence[Spread]) -> Estimate:
    """Wilson's interval, for as many independent clicks as would vary this much."""
    if not spreads:
        return Estimate(rate)
    widest = max(spreads, key=lambda spread: spread.margin)
    inner = min(max(rate, 0.5 / images), 1 - 0.5 / images)
    return wilson(rate, inner * (1 - inner) / widest.variance, widest.critical)


def difference_interval(difference: float, spreads: Sequence[Spread]) -> Estimate:
    """Student's interval and test, by the most cautious of the given spreads."""
    if not spreads:
        return Estimate(difference)
    margin = max(spread.margin for spread in spreads)
    p = max(spread.p(difference) for spread in spreads)
    return Estimate(difference, max(-1.0, difference - margin), min(1.0, difference + margin), p)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust a family of p-values by Holm's method. Tests that could not be made stay None."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    steps = np.maximum.accumulate([p * (len(made) - rank) for rank, (p, _) in enumerate(made)])
    adjusted = {index: min(1.0, float(step)) for (_, index), step in zip(made, steps, strict=True)}
    return [adjusted.get(index) for index in range(len(p_values))]
