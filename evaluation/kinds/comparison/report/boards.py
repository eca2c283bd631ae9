"""A leaderboard: how the models stand on one question, and which of them are clearly apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from evaluation.kinds.comparison.questions import Question
from evaluation.models import Arm
from evaluation.results.findings import Comparison
from evaluation.stats.intervals import Caveat, Estimate, holm
from evaluation.stats.standings import Standings, rank_ranges
from evaluation.stats.watching import Watch
from pipeline.wording import listed

MOST_NAMED = 5
SETS = "Square brackets number the sets of models that votes link."
TOO_FEW_RATERS = (
    "Nearly all the votes on some model come from one rater, so a test needs more raters, and an "
    "interval may speak for that rater alone."
)
SAME_SCORE = 1e-7  # closer than this, two models share a rank


@dataclass(frozen=True)
class Entry:
    model: int  # its place among the arms
    arm: Arm
    score: Estimate
    plain: float  # the win rate, or the mean rating with no allowances
    votes: int
    linked_set: int  # from 1; scores compare only within one
    rank: int | None  # None unless votes connect all the models
    best_rank: int
    worst_rank: int


@dataclass
class Board:
    question: Question
    arms: list[Arm]
    standings: Standings
    ours: int | None = None  # the model that is in every pair, if the design has one
    watch: Watch | None = None

    @cached_property
    def tests(self) -> dict[tuple[int, int], Comparison]:
        """The pairs that the design compares, corrected together by Holm's method."""
        pairs = {
            pair: self.watch.allow_for(difference) if self.watch else difference
            for pair in tested_pairs(len(self.arms), self.ours)
            if (difference := self.standings.difference(*pair))
        }
        corrected = holm([difference.p for difference in pairs.values()])
        return {
            (method, baseline): Comparison(self.arms[method], self.arms[baseline], difference, p)
            for ((method, baseline), difference), p in zip(pairs.items(), corrected, strict=True)
        }

    def against(self, entry: Entry) -> list[Comparison]:
        """A model minus each that it was tested against, from the best of those down."""
        found = []
        for rival in self.entries:
            if test := self.tests.get((entry.model, rival.model)):
                found.append(test)
            elif test := self.tests.get((rival.model, entry.model)):
                found.append(test.reversed())
        return found

    @cached_property
    def entries(self) -> list[Entry]:
        """The models that have votes, from the best down within each linked set."""
        found = self.standings
        scores = {model: score for model, score in enumerate(found.scores) if score}
        ranges = rank_ranges(found, {pair: test.p for pair, test in self.tests.items()})

        def entry(model: int, score: Estimate) -> Entry:
            above = sum(other.value > score.value + SAME_SCORE for other in scores.values())
            return Entry(
                model,
                self.arms[model],
                score,
                found.plain[model] or 0.0,
                found.votes[model],
                (found.groups[model] or 0) + 1,
                above + 1 if found.connected else None,
                *(ranges[model] or (1, len(scores))),
            )

        entries = map(entry, scores, scores.values())
        return sorted(entries, key=lambda each: (each.linked_set, -each.score.value))

    @cached_property
    def by_arm(self) -> dict[Arm, Entry]:
        return {entry.arm: entry for entry in self.entries}

    @cached_property
    def leader(self) -> Arm | None:
        """The model that is clearly above every other, those without votes included."""
        if len(self.entries) < max(2, len(self.arms)):
            return None
        return self.entries[0].arm if self.entries[0].worst_rank == 1 else None

    @cached_property
    def caveats(self) -> list[str]:
        estimates = [
            *(entry.score for entry in self.entries),
            *(test.difference for test in self.tests.values()),
        ]
        found = dict.fromkeys(each.caveat for each in estimates if each.caveat)
        if Caveat.FEW_RATERS in found:
            others = (one for one in found if one not in (Caveat.FEW_RATERS, Caveat.ONE_RATER))
            return [TOO_FEW_RATERS, *(one.sentence for one in others)]
        return [one.sentence for one in found]

    @cached_property
    def remarks(self) -> list[str]:
        """What must be said beside these figures."""
        return [*self._oddities(), *self.caveats] if self.entries else []

    def _oddities(self) -> Iterator[str]:
        found = self.standings
        if unvoted := [arm for arm in self.arms if arm not in self.by_arm]:
            yield f"There are no votes on {named(unvoted)}."
        if not found.connected:
            yield (
                f"The models fall into {self.entries[-1].linked_set} sets that no vote links, so "
                "scores compare only within a set."
            )
        for models, verb in ((found.never_lost, "lost"), (found.never_won, "won")):
            if models:
                yield f"{named([self.arms[model] for model in models])} never {verb}."
        if found.one_sided:
            yield "A lead with no lost vote may be larger than it is shown."


def tested_pairs(models: int, ours: int | None) -> list[tuple[int, int]]:
    if ours is None:
        return list(combinations(range(models), 2))
    return [(ours, other) for other in range(models) if other != ours]


def named(arms: list[Arm]) -> str:
    return listed([f"“{arm}”" for arm in arms], MOST_NAMED)
