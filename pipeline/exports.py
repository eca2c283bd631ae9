"""The pipeline's tables as CSV, and the picks and shortlists as files."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from django.db.models import F

from pipeline.errors import UserError
from pipeline.models import Category, Run
from pipeline.models.runs import LISTED_NAME
from pipeline.names import Spellings
from pipeline.shortlists.archive import Archive
from pipeline.shortlists.folders import COLUMNS, picks_folders, shortlist_folders
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.tables.boxes import EDGES
from pipeline.tables.write import csv_text
from pipeline.wording import listed

IMAGE_COLUMNS = ("width", "height", "format", "sha256")
PHOTO_COLUMNS = (
    *("category", "source", *IMAGE_COLUMNS, "url", "page", "author", "licence"),
    *("rank", "licence_url", "attribution"),
)
PICK_COLUMNS = (
    *("category", "method", "rank", "source", *EDGES, "cluster_size", "score"),
    *("run", "seed", "version", *CREDIT_COLUMNS, "sha256"),
)


def photos(categories: Sequence[Category]) -> Iterator[str]:
    rows = (row for category in categories for row in _photo_rows(category))
    return csv_text(PHOTO_COLUMNS, map(itemgetter(*PHOTO_COLUMNS), rows))


def picks(categories: Sequence[Category], methods: Sequence[str] = ()) -> Iterator[str]:
    runs = Run.objects.filter(category__in=categories).current()
    if methods:
        runs = runs.filter(method__in=methods)
    runs = runs.select_related("category").order_by("category__name", "method")
    rows = (row for run in runs for row in _pick_rows(run))
    return csv_text(PICK_COLUMNS, map(itemgetter(*PICK_COLUMNS), rows))


def shortlist(categories: Sequence[Category]) -> Iterator[str]:
    rows = (row for folder in shortlist_folders(categories) for row in folder.rows())
    return csv_text(COLUMNS, map(itemgetter(*COLUMNS), rows))


def archive(table: str, categories: Sequence[Category], methods: Sequence[str] = ()) -> Archive:
    """A table's files. With no methods, the picks are those of each category's best."""
    if table == "photos":
        raise UserError("Only picks and shortlists come as files; name this one photos.csv.")
    if table == "shortlist":
        return Archive(shortlist_folders(categories))
    if not methods:
        return Archive(picks_folders(categories))
    folders = [folder for method in methods for folder in picks_folders(categories, method)]
    return Archive(folders, by_method=len(methods) > 1)


def methods_with_runs(names: Iterable[str]) -> list[str]:
    """These names as the runs spell them."""
    known = list(Run.objects.done().order_by("method").values_list("method", flat=True).distinct())
    found = []
    for name in names:
        if not (method := Spellings(known).find(name)):
            raise UserError(f"“{name}” has no finished run. These have: {listed(known) or 'none'}.")
        found.append(method)
    return list(dict.fromkeys(found))


def _photo_rows(category: Category) -> Iterator[dict[str, Any]]:
    of_image = {column: F(f"image__{column}") for column in IMAGE_COLUMNS}
    pool = category.pool().values("source", *CREDIT_COLUMNS, **of_image)
    for rank, photo in enumerate(pool.iterator(), 1):
        yield {**photo, "category": category.name, "rank": rank}


def _pick_rows(run: Run) -> Iterator[dict[str, Any]]:
    of_run = {
        "category": run.category.name,
        "method": run.method,
        "run": run.pk,
        "seed": run.seed,
        "version": run.version,
    }
    of_photo: dict[str, Any] = {column: F(f"photo__{column}") for column in CREDIT_COLUMNS}
    of_photo |= {"source": LISTED_NAME, "sha256": F("photo__image__sha256")}
    rows = run.picks().values(
        *EDGES, "score", "cluster__rank", cluster_size=F("cluster__size"), **of_photo
    )
    for pick in rows:
        yield {**pick, **of_run, "rank": pick["cluster__rank"]}


TABLES = {"photos": photos, "picks": picks, "shortlist": shortlist}
