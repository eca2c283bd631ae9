"""Numbers as people read them. Pages, sentences and LaTeX all round here."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from math import ceil, floor

from evaluation.stats.intervals import Estimate


def rounded(value: float, digits: int = 2) -> str:
    """Halves go away from zero, also where a float falls just short of one. The minus is true."""
    exact = Decimal(f"{value:.10f}").quantize(Decimal(10) ** -digits, ROUND_HALF_UP)
    return f"{exact:z,}".replace("-", "−")


def rounded_down(value: float, digits: int) -> float:
    """For a lower bound, which must claim no more than was proven."""
    return floor(round(value * 10**digits, 6)) / 10**digits


def rounded_up(value: float, digits: int) -> float:
    return ceil(round(value * 10**digits, 6)) / 10**digits


def points(share: float) -> str:
    """A share in hundredths."""
    return rounded(100 * share, 1)


def in_words(estimate: Estimate) -> str:
    return f"{rounded(estimate.value)}{_interval(estimate, '', rounded)}"


def points_in_words(estimate: Estimate) -> str:
    return f"{points(estimate.value)} percentage points{_interval(estimate, '')}"


def percent_in_words(estimate: Estimate) -> str:
    return f"{points(estimate.value)}%{_interval(estimate, '%')}"


def p_in_words(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else rounded(p, 3)


def _interval(estimate: Estimate, unit: str, figure: Callable[[float], str] = points) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    caveat = f", {estimate.caveat}" if estimate.caveat else ""
    return f" (95% interval {figure(estimate.low)}{unit} to {figure(estimate.high)}{unit}{caveat})"
