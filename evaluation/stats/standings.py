"""How models stand against each other, whether they were compared in pairs or rated on a scale."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evaluation.stats.intervals import LEVEL, Estimate


@dataclass(frozen=True)
class Standings:
    """Models are indices, and each list that is not of models has an entry for each.

    Attributes
    ----------
    scores
        None for a model with no votes.
    differences
        Of each two connected models, the earlier minus the later. P-values are uncorrected.
    groups
        Models that votes connect share a number, from 0. Scores compare only within a group.
    votes
        How many votes each model was in.
    plain
        The share of votes won, with ties as halves, or the mean rating with no allowances.
    never_lost, never_won
        The models that won, or lost, every vote that they were in.
    one_sided
        Whether some models won every vote against the rest. The votes then say how large that
        lead is at least, but not at most.
    """

    scores: list[Estimate | None]
    differences: dict[tuple[int, int], Estimate]
    groups: list[int | None]
    votes: list[int]
    plain: list[float | None]
    never_lost: list[int] = field(default_factory=list)
    never_won: list[int] = field(default_factory=list)
    one_sided: bool = False

    @property
    def connected(self) -> bool:
        return len(set(self.groups) - {None}) <= 1

    def difference(self, method: int, baseline: int) -> Estimate | None:
        """Subtract the baseline's score from the method's, if votes connect the two."""
        if found := self.differences.get((baseline, method)):
            return found.negated()
        return self.differences.get((method, baseline))


def rank_ranges(
    standings: Standings, corrected: Mapping[tuple[int, int], float | None]
) -> list[tuple[int, int] | None]:
    """Find each model's best and worst plausible rank, from 1; None if it has no votes.

    A model ranks below all that clearly beat it, and above all that it clearly beats.
    `corrected` has the corrected p-value of each pair that was tested, in either order.
    """
    scores = {model: score.value for model, score in enumerate(standings.scores) if score}
    clear = {
        (first, second) if scores[first] > scores[second] else (second, first)
        for (first, second), p in corrected.items()
        if p is not None and p < LEVEL
    }
    best, worst = dict.fromkeys(scores, 1), dict.fromkeys(scores, len(scores))
    for winner, loser in clear:
        best[loser] += 1
        worst[winner] -= 1
    return [(best[at], worst[at]) if at in scores else None for at in range(len(standings.scores))]
