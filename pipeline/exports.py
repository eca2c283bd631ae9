"""The pipeline's tables as CSV: photos and picks."""

from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.models import Category, Run
from pipeline.tables.write import csv_text

CREDIT = ("url", "page", "author", "licence")


def photos(categories: Sequence[Category]) -> Iterator[str]:
    stored = ("width", "height", "format", "sha256")
    fields = ("source", *(f"image__{name}" for name in stored), *CREDIT)
    rows = (
        (category.name, *row, rank)
        for category in categories
        for rank, row in enumerate(category.pool().values_list(*fields).iterator(), 1)
    )
    return csv_text(("category", "source", *stored, *CREDIT, "rank"), rows)


def picks(categories: Sequence[Category]) -> Iterator[str]:
    runs = Run.objects.done().filter(category__in=categories).latest_each()
    columns = ("category", "method", "rank", "source", "x0", "y0", "x1", "y1", "cluster_size")
    rows = (
        row
        for run in runs.select_related("category").order_by("category__name", "method")
        for row in pick_rows(run)
    )
    return csv_text((*columns, "score", "run", "seed", "version", *CREDIT), rows)


def pick_rows(run: Run) -> Iterator[tuple[Any, ...]]:
    credit = (f"photo__{name}" for name in CREDIT)
    fields = ("cluster__rank", "photo__source", "x0", "y0", "x1", "y1", "cluster__size", "score")
    for row in run.picks().values_list(*fields, *credit):
        origin = (run.pk, run.seed, run.version)
        yield run.category.name, run.method, *row[: len(fields)], *origin, *row[len(fields) :]


TABLES = {"photos": photos, "picks": picks}
