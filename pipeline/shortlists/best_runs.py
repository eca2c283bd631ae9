"""Which of a category's runs to draw on, and the photos that it offers, for many at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Q

from pipeline.methods import METHODS
from pipeline.models import Category, Layout, Run
from pipeline.models.runs import picks_in
from pipeline.names import sort_key
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.wording import quoted


@dataclass
class BestRun:
    """The first run that has picks, if any has, and those of better methods that gave way."""

    run: Run | None = None
    passed_over: list[Run] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        said = [self._why_not(run) for run in self.passed_over]
        return [*said, *(self.run.current_notes if self.run else ())]

    @property
    def to_repeat(self) -> Run | None:
        """The run that looked for other words than the category's, if one did."""
        runs = filter(None, [*self.passed_over, self.run])
        return next((run for run in runs if run.has_other_words), None)

    def _why_not(self, run: Run) -> str:
        instead = f", so “{self.run.method}” stands in" if self.run else ""
        if run.has_other_words:
            return f"“{run.method}” has not looked for {quoted(run.category.words)} yet{instead}."
        if self.run and run.words and not run.counts.get("kept"):
            return f"“{run.method}” found no photo of {quoted(run.words)}{instead}."
        return " ".join([f"“{run.method}” has no picks{instead}.", *run.notes])


def method_order(method: str) -> tuple[int, bytes]:
    """The best comes first, and uploads last."""
    return list(METHODS).index(method) if method in METHODS else len(METHODS), sort_key(method)


def in_method_order(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: method_order(run.method))


def best_runs(categories: Sequence[Category], method: str | None = None) -> dict[int, BestRun]:
    """By category id. With a method, only its runs are considered."""
    runs = Run.objects.all()
    if method:
        runs = runs.filter(method=method)
    found: dict[int, list[Run]] = {category.pk: [] for category in categories}
    with_picks: set[int] = set()
    for ids in batched(found, IDS_A_QUERY):
        current = runs.filter(category__in=ids).current()
        with_picks.update(current.with_picks().values_list("pk", flat=True))
        for run in in_method_order(current.in_brief()):
            found[run.category_id].append(run)
    return {pk: _best_of(its_runs, with_picks) for pk, its_runs in found.items()}


def _best_of(runs: list[Run], with_picks: set[int]) -> BestRun:
    """One that looked for other words serves only if no other can."""
    usable = (run for run in runs if run.pk in with_picks)
    best = min(usable, key=lambda run: run.has_other_words, default=None)
    return BestRun(best, runs[: runs.index(best)] if best else runs)


def picks_by_run(runs: Sequence[Run], ranks: range | None = None) -> dict[int, list[Layout]]:
    within = {"cluster__rank__range": (ranks[0], ranks[-1])} if ranks else {}
    batches = batched(runs, IDS_A_QUERY)
    return _by_run(picks_in(some).filter(**within) for some in batches)


def ranking_by_run(runs: Sequence[Run], ranks: range) -> dict[int, list[Layout]]:
    """Without the photos that a filter dropped, or that were never compared with a run's words."""
    layouts = Layout.objects.filter(rank__range=(ranks[0], ranks[-1]))
    layouts = layouts.exclude(fate=Layout.Fate.DROPPED).select_related("photo__image")

    def of(some: Sequence[Run]) -> Iterable[Layout]:
        wordless = [run for run in some if not run.words]
        vouched_for = Q(fate=Layout.Fate.KEPT) | Q(run__in=wordless)
        return layouts.filter(vouched_for, run__in=some).order_by("rank")

    return _by_run(map(of, batched(runs, IDS_A_QUERY // 2)))


def _by_run(batches: Iterator[Iterable[Layout]]) -> dict[int, list[Layout]]:
    found = defaultdict(list)
    for layouts in batches:
        for layout in layouts:
            found[layout.run_id].append(layout)
    return found
