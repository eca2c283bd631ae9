"""Which of a category's runs to draw on, and the photos that it offers, for many at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pipeline.methods import METHODS
from pipeline.models import Category, Layout, Run
from pipeline.models.runs import picks_in
from pipeline.storage.bulk import IDS_A_QUERY, batched


@dataclass
class BestRun:
    """The first run that has picks, if any has, and those before it that have none."""

    run: Run | None = None
    passed_over: list[Run] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        instead = f", so “{self.run.method}” stands in" if self.run else ""
        said = [
            " ".join([f"“{run.method}” has no picks{instead}.", *run.notes])
            for run in self.passed_over
        ]
        return [*said, *(self.run.notes if self.run else ())]


def in_method_order(runs: Iterable[Run]) -> list[Run]:
    places = {name: place for place, name in enumerate(METHODS)}
    return sorted(runs, key=lambda run: (places.get(run.method, len(places)), run.method))


def best_runs(categories: Sequence[Category], method: str | None = None) -> dict[int, BestRun]:
    """By category id. With a method, only its runs are considered."""
    runs = Run.objects.defer("details", "inputs", "stage_times")
    if method:
        runs = runs.filter(method=method)
    found = {category.pk: BestRun() for category in categories}
    for ids in batched(found, IDS_A_QUERY):
        current = runs.filter(category__in=ids).current()
        with_picks = set(current.with_picks().values_list("pk", flat=True))
        for run in in_method_order(current):
            best = found[run.category_id]
            if best.run:
                continue
            if run.pk in with_picks:
                best.run = run
            else:
                best.passed_over.append(run)
    return found


def picks_by_run(runs: Sequence[Run], ranks: range | None = None) -> dict[int, list[Layout]]:
    within = {"cluster__rank__range": (ranks[0], ranks[-1])} if ranks else {}
    batches = batched(runs, IDS_A_QUERY)
    return _by_run(picks_in(some).filter(**within) for some in batches)


def ranking_by_run(runs: Sequence[Run], ranks: range) -> dict[int, list[Layout]]:
    """Without the photos that a method's filter dropped."""
    layouts = Layout.objects.filter(rank__range=(ranks[0], ranks[-1]))
    layouts = layouts.exclude(fate=Layout.Fate.DROPPED).select_related("photo__image")
    batches = batched(runs, IDS_A_QUERY)
    return _by_run(layouts.filter(run__in=some).order_by("rank") for some in batches)


def _by_run(batches: Iterator[Iterable[Layout]]) -> dict[int, list[Layout]]:
    found = defaultdict(list)
    for layouts in batches:
        for layout in layouts:
            found[layout.run_id].append(layout)
    return found
