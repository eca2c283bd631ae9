"""Click rates and their differences by method, and what they come to."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from evaluation.kinds.grid.results import GridResults
from evaluation.models import Arm
from evaluation.results.figures import percent_in_words
from evaluation.results.findings import Comparison, Verdict, closest, gap_in_words, verdict
from evaluation.stats.intervals import Caveat, Estimate, holm
from evaluation.stats.rates import Rates, Score
from pipeline.wording import counted, listed

FEW_CATEGORIES = 4


class Findings:
    """The one source of a sentence, its charts and its tables. `rates` may be of fewer photos."""

    def __init__(
        self, results: GridResults, rates: Rates | None = None, measure: str = "click rate"
    ) -> None:
        self.results, self.rates, self.measure = results, rates or results.rates, measure

    def scores(self, category: int | None = None) -> list[tuple[Arm, Score]]:
        found = ((arm, self.rates.score(at, category)) for at, arm in enumerate(self.results.arms))
        return [(arm, score) for arm, score in found if score]

    def comparisons(self, category: int | None = None) -> list[Comparison]:
        """Those over all categories are tests; those in one are only exploratory."""
        return self._overall if category is None else self._compare(category, as_test=False)

    @cached_property
    def _overall(self) -> list[Comparison]:
        return self._compare(None, as_test=True)

    def _compare(self, category: int | None, as_test: bool) -> list[Comparison]:
        arms, watch = self.results.arms, as_test and self.results.watch
        pairs = [
            (arms[method], arms[baseline], watch.allow_for(difference) if watch else difference)
            for method, baseline in combinations(range(len(arms)), 2)
            if (difference := self.rates.difference(method, baseline, category))
        ]
        p_values = [difference.p for _, _, difference in pairs]
        corrected = holm(p_values) if as_test else p_values
        return [Comparison(*pair, p) for pair, p in zip(pairs, corrected, strict=True)]

    @cached_property
    def coverage(self) -> str:
        """Which categories and methods the overall figures use, if not all that have votes."""
        voted, used = self.rates.votes > 0, self.rates.overall
        arms, categories = self.results.arms, self.results.categories
        said = []
        if left_out := [f"“{arms[at]}”" for at in np.flatnonzero(voted.any(0) & ~used.any(0))]:
            said.append(f"No category has every method, so this leaves out {listed(left_out)}.")
        if unused := [f"“{categories[at]}”" for at in np.flatnonzero(voted.any(1) & ~used.any(1))]:
            methods = "every other method" if left_out else "every method"
            said.append(
                f"This is over the {used.any(1).sum():,} of {voted.any(1).sum():,} categories in "
                f"which {methods} has votes, so without {listed(unused, 3)}."
            )
            if used.any(1).sum() == 1:
                said.append("It speaks for that one category only.")
        return " ".join(said)

    def remarks(self, estimates: list[Estimate], category: int | None = None) -> list[str]:
        """What a chart or a table of these estimates must say beside them."""
        caveats = dict.fromkeys(each.caveat.sentence for each in estimates if each.caveat)
        return [*caveats, self.coverage] if category is None and self.coverage else list(caveats)

    def remarks_on_categories(self, categories: Iterable[int | None]) -> list[str]:
        rates = (score.rate for category in categories for _, score in self.scores(category))
        if any(rate.caveat == Caveat.ONE_RATER for rate in rates):
            return ["Where one rater cast a category's votes, its intervals speak for them alone."]
        return []

    @cached_property
    def verdict(self) -> Verdict:
        found = self._verdict()
        return replace(found, sentence=f"{found.sentence} {self.coverage}".strip())

    def _verdict(self) -> Verdict:
        yet = self.results.yet
        if not len(self.results.clicks.clicked):
            return Verdict(f"There are no votes to count{yet}.")
        if not self.results.arms:
            return Verdict("These votes name no method, so there is nothing to compare.")
        if compared := self.comparisons():
            return self._lead_in_a_few(compared) or verdict(compared, self.measure, yet)
        for arm, score in self.scores():
            rate = percent_in_words(score.rate)
            return Verdict(
                f"There is nothing to compare “{arm}” with; its {self.measure} is {rate}."
            )
        return Verdict(f"There are no votes{yet} to give the {self.measure}.")

    def _lead_in_a_few(self, compared: list[Comparison]) -> Verdict | None:
        """With few categories, a method can win clearly in each and be unproven beyond them."""
        categories = np.flatnonzero(self.rates.overall.any(axis=1)).tolist()
        if not 1 < len(categories) <= FEW_CATEGORIES or (top := closest(compared)).wins:
            return None
        for category in categories:
            local = closest(self._compare(category, as_test=True))
            if not local.wins or local.method != top.method:
                return None
        return Verdict(
            f"“{top.method}” leads in each of these {len(categories)} categories, but they are too "
            f"few to tell whether it would in others: {gap_in_words(top, compared, self.measure)}."
        )


def without_method(results: GridResults) -> str:
    """A sentence on the votes that the scores leave out, if there are scores and such votes."""
    votes = int(results.clicks.shown[~results.picked.any(axis=1)].sum())
    if not votes or not results.arms:
        return ""
    return f"The scores leave out {counted(votes, 'vote')} on photos with no method."
