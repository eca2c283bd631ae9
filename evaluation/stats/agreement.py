"""How far raters agree: Krippendorff's alpha for yes-or-no votes."""

from dataclasses import dataclass

import numpy as np

from evaluation.stats.clicks import Clicks, Floats, Indices
from evaluation.stats.intervals import Estimate, Spread


@dataclass(frozen=True)
class Agreement:
    """Alpha over the images that have two votes or more, or the reason why it is undefined."""

    images: int
    alpha: Estimate | None = None
    reason: str = ""


def agreement(clicks: Clicks) -> Agreement:
    """Compute nominal alpha [1]_, with a jackknife interval over images and over raters.

    References
    ----------
    .. [1] Krippendorff, "Computing Krippendorff's Alpha-Reliability", 2011.
    """
    sums = _sums(clicks.shown, clicks.chosen)
    total = sums.sum(axis=1, keepdims=True)
    paired = clicks.shown > 1
    images = int(paired.sum())
    if not images:
        return Agreement(0, reason="No photo has two votes yet.")
    if total[1, 0] in (0, total[0, 0]):
        return Agreement(
            images, reason="Every vote is the same, so chance alone would agree fully."
        )
    alpha = float(_alpha(total)[0])
    parts = _jackknife(total - sums[:, paired])
    if not parts:
        return Agreement(images, Estimate(alpha))
    parts += _jackknife(total - _rater_sums(clicks, sums))
    spread = _satterthwaite(parts)
    # Full agreement on n images leaves room for disagreement on about 3 in n.
    margin = max(spread.margin, 3 / images)
    return Agreement(images, Estimate(alpha, max(-1.0, alpha - margin), min(1.0, alpha + margin)))


def _sums(shown: Indices, chosen: Indices) -> Floats:
    """Each image's pairable votes, pairable clicks and disagreement, as a (3, I) array."""
    disagreement = chosen * (shown - chosen) / np.maximum(shown - 1, 1)
    return np.stack([shown, chosen, disagreement]) * (shown > 1)


def _rater_sums(clicks: Clicks, sums: Floats) -> Floats:
    """What leaving out each rater would take from the sums, as a (3, R) array."""
    no, yes = (sums - _sums(clicks.shown - 1, clicks.chosen - click) for click in (0, 1))
    vote = clicks.image + clicks.clicked * len(clicks.category)
    lost = np.stack([np.bincount(clicks.rater, row.take(vote)) for row in np.hstack([no, yes])])
    return lost[:, lost[0] > 0].astype(float)


def _alpha(sums: Floats) -> Floats:
    """Alpha for each column of sums in which it is defined."""
    votes, clicks, disagreement = sums[:, (sums[1] > 0) & (sums[1] < sums[0])]
    return 1 - (votes - 1) * disagreement / (clicks * (votes - clicks))


def _jackknife(left_out: Floats) -> list[Spread]:
    values = _alpha(left_out)
    freedom = len(values) - 1
    return [Spread(float(values.var()) * freedom, freedom)] if freedom > 0 else []


def _satterthwaite(parts: list[Spread]) -> Spread:
    """Both jackknives hold the noise of single votes, so their sum is cautious enough as it is."""
    variance, most = sum(part.variance for part in parts), sum(part.freedom for part in parts)
    noise = sum(part.variance**2 / part.freedom for part in parts)
    return Spread(variance, max(1, min(variance**2 / noise, most) if noise else most))
