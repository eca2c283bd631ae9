"""One label for each photo from many raters' ticks, and when a photo has had votes enough."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evaluation.stats.clicks import Clicks, Flags, Floats

# Before any vote, a rater counts as right 70% of the time, on the strength of two votes a class.
PRIOR_ACCURACY, PRIOR_VOTES = 0.7, 2.0
MOST_ROUNDS, TOLERANCE = 100, 1e-3

LEAST_VOTES, LEAST_LEAD = 3, 2
SURE = 0.94
# Raters err on the same hard photos, so each further vote on a photo says less than the last.
CORRELATION = 0.15
CERTAIN = 50.0  # log-odds whose probability is exactly 0 or 1 in floating point


@dataclass(frozen=True)
class Consensus:
    """What some votes add up to.

    Attributes
    ----------
    clicks : Clicks
        The votes, on I images by R raters.
    log_odds : (I,) array
        That each image belongs. It is 0 for a tie, which counts as "no".
    """

    clicks: Clicks
    log_odds: Floats

    @property
    def label(self) -> Flags:
        return self.log_odds > 0

    @property
    def confidence(self) -> Floats:
        """The probability of each image's label, from 0.5 to 1."""
        return logistic(np.abs(self.log_odds))

    @property
    def accuracy(self) -> Floats:
        """(R,): the share of each rater's votes that are expected to be right.

        It is NaN for a rater who shares no photo with another, since nothing measures them.
        """
        clicks = self.clicks
        belongs = logistic(self.log_odds)[clicks.image]
        right = np.where(clicks.clicked, belongs, 1 - belongs)
        shared = clicks.shown[clicks.image] > 1
        weighed = shared | (np.abs(self.log_odds)[clicks.image] != CERTAIN)
        votes = np.bincount(clicks.rater, weighed).clip(1)
        share = np.bincount(clicks.rater, right * weighed) / votes
        return np.where(np.bincount(clicks.rater, shared) > 0, share, np.nan)

    def trusting_lone_votes(self) -> "Consensus":
        """The same, except that a photo's only vote is its label, beyond doubt."""
        word = CERTAIN * (2 * self.clicks.chosen - 1)
        return Consensus(self.clicks, np.where(self.clicks.shown == 1, word, self.log_odds))

    def settled(self, quota: int) -> Flags:
        """The images that need no more votes: their label is sure, or they have had `quota`.

        Early on, trust in a rater may be misplaced, so a sure label must lead the plain count too.
        """
        votes = self.clicks.shown
        lead = (2 * self.clicks.chosen - votes) * np.sign(self.log_odds)
        sure = (votes >= LEAST_VOTES) & (self.confidence >= SURE) & (lead >= LEAST_LEAD)
        return sure | (votes >= quota)


def majority(clicks: Clicks) -> Consensus:
    """Count every rater alike, as right four times in five."""
    return Consensus(clicks, discounted(np.log(4) * (2 * clicks.chosen - clicks.shown), clicks))


def dawid_skene(clicks: Clicks) -> Consensus:
    """Weigh each vote by how often its rater ticks photos that belong, and photos that do not.

    This is Dawid and Skene's model [1]_ with a weak prior. A vote is weighed by the rater's
    record on the *other* photos, so that a rater with few votes cannot vouch for themselves.

    References
    ----------
    .. [1] Dawid and Skene, "Maximum Likelihood Estimation of Observer Error-Rates Using the EM
       Algorithm", Applied Statistics 28(1), 1979.
    """
    weigh, voted = evidence(clicks), clicks.shown > 0
    belief = (clicks.chosen + 0.5 * ~voted) / clicks.shown.clip(1)
    for _ in range(MOST_ROUNDS):
        log_odds = weigh(belief) + prevalence(clicks, belief)
        belief, before = logistic(log_odds), belief
        if np.abs(belief - before).max(initial=0) < TOLERANCE:
            break
    # However doubtful its raters, a photo never gets a label that none of them gave it.
    least = np.where(clicks.chosen == clicks.shown, 1e-9, -np.inf)
    most = np.where(clicks.chosen == 0, 0, np.inf)
    return Consensus(clicks, discounted(log_odds.clip(least, most) * voted, clicks))


def evidence(clicks: Clicks) -> Callable[[Floats], Floats]:
    """Make the function from each image's probability to the log-likelihood ratio of its votes."""
    image, cell = clicks.image.astype(np.intp), 2 * clicks.rater.astype(np.intp) + clicks.clicked
    cells = 2 * (int(clicks.rater.max(initial=0)) + 1)
    counts = np.bincount(cell, minlength=cells).reshape(-1, 2)  # each rater's noes and ticks
    prior = PRIOR_VOTES * np.array([1 - PRIOR_ACCURACY, PRIOR_ACCURACY])

    def likelihood(table: Floats, own: Floats) -> Floats:
        return (table.ravel()[cell] - own) / (table.sum(axis=1).repeat(2)[cell] - own)

    def weigh(belief: Floats) -> Floats:
        own = belief[image]
        belonging = np.bincount(cell, own, cells).reshape(-1, 2)
        ratio = likelihood(belonging + prior, own)
        ratio /= likelihood(counts - belonging + prior[::-1], 1 - own)
        return np.bincount(image, np.log(ratio), len(belief)).astype(float, copy=False)

    return weigh


def prevalence(clicks: Clicks, belief: Floats) -> Floats:
    """For each image, the log-odds that a photo of its category belongs."""
    voted = clicks.shown > 0
    yes, no = (np.bincount(clicks.category, share * voted) + 2 for share in (belief, 1 - belief))
    return np.log(yes / no)[clicks.category]


def discounted(log_odds: Floats, clicks: Clicks) -> Floats:
    """Divide by the design effect of correlated votes. No label changes."""
    return log_odds / (1 + CORRELATION * (clicks.shown - 1))


def logistic(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


RULES = {"dawid-skene": dawid_skene, "majority": majority}
