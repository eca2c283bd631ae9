"""What an import added, repeated and skipped, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from pipeline.errors import UserError
from pipeline.imports.categories import tied_categories
from pipeline.models import Arrival, Import
from pipeline.tables.write import csv_text

NAMED_IN_A_SUMMARY = 10
COLUMNS = ("category", "rank", "source", "outcome", "reason")


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in Arrival.OUTCOMES)


def current_names(job: Import) -> dict[str, str]:
    """What its categories are called now, by the names that the import knows them by."""
    return {name: each.name for name, each in tied_categories(job, job.category_ids).items()}


def summary(job: Import, whole: str = "`iconic add --report FILE`") -> Iterator[str]:
    """Lines for a terminal: the first entries left out, then the counts. `whole` lists all."""
    yield from job.notes
    for state in ("repeated", "skipped"):
        rows = job.arrivals.filter(state=state).order_by("category", "position")
        rows = rows.exclude(reason=Arrival.ALREADY_POOLED)
        for source, reason in rows.values_list("source", "reason")[:NAMED_IN_A_SUMMARY]:
            shown = source if source.isprintable() else repr(source)
            yield f"{state.capitalize()} {shown}: {reason}"
        if (more := rows.count() - NAMED_IN_A_SUMMARY) > 0:
            yield f"… and {more:,} more {state}; {whole} lists them all."
    names = current_names(job)
    merged: dict[str, Counter[str]] = defaultdict(Counter)
    for name, counts in job.pools.items():
        merged[names.get(name, name)].update(counts)
    pools = list(merged.items())
    if len(pools) > 1:
        yield from (f"{name}: {tally(counts)}" for name, counts in pools)
    into = f" to {pools[0][0]}" if len(pools) == 1 else ""
    yield f"{job}{into}: {tally(job.totals)}."


def require_photos(job: Import) -> None:
    if not job.pools:
        raise UserError("Nothing in it could be added; the reasons are above.")


def rows(job: Import) -> Iterator[tuple[Any, ...]]:
    """The `COLUMNS` of every entry."""
    names = current_names(job)
    arrivals = job.arrivals.order_by("category", "position")
    columns = arrivals.values_list("category", "position", "source", "state", "reason")
    return ((names.get(name, name), *rest) for name, *rest in columns.iterator())


def table(job: Import) -> Iterator[str]:
    return csv_text(COLUMNS, rows(job))
