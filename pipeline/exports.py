"""The pipeline's tables, and the picks and shortlists as files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Case, F, When

from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.methods import METHODS
from pipeline.models import Category, Run
from pipeline.models.runs import LISTED_NAME
from pipeline.names import Spellings, sort_key
from pipeline.search.embeddings import LABELS, SIGLIP, Embeddings
from pipeline.shortlists.archive import Archive
from pipeline.shortlists.best_runs import best_runs
from pipeline.shortlists.folders import COLUMNS, picks_folders, shortlist_folders
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.tables.boxes import EDGES
from pipeline.tables.write import csv_text
from pipeline.wording import listed

NAMES = ("photos", "picks", "shortlist", "ranking", "embeddings")
IMAGE_COLUMNS = ("width", "height", "format", "sha256")
PHOTO_COLUMNS = (
    *("category", "source", *IMAGE_COLUMNS, "url", "page", "author", "licence"),
    *("rank", "licence_url", "attribution", "photo_id"),
)
PICK_COLUMNS = (
    *("category", "method", "rank", "source", *EDGES, "cluster_size", "score"),
    *("run", "seed", "version", *CREDIT_COLUMNS, "sha256", "photo_id"),
)
RANKING_COLUMNS = (
    *("category", "method", "rank", "source", "score", *EDGES, "fate", "pick", "cluster"),
    *("similarity", "sha256", "photo_id", "run"),
)
SHORTLIST_COLUMNS = (*COLUMNS, "photo_id")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    notices: Sequence[str] = ()  # what its user should know

    def csv(self) -> Iterator[str]:
        return csv_text(self.columns, self.rows)


@dataclass(frozen=True)
class Export:
    """One of `NAMES`, of some categories. Picks and rankings are those of `run`, if it is given."""

    name: str
    categories: Sequence[Category]
    methods: Sequence[str] = ()
    run: Run | None = None
    network: str = SIGLIP

    def table(self) -> Table:
        if self.name == "embeddings":
            vectors = self.embeddings()
            columns = (*LABELS, *(f"e{number}" for number in range(vectors.width)))
            return Table(columns, vectors.rows(), vectors.notices)
        if self.name == "photos":
            return _table(PHOTO_COLUMNS, map(_photo_rows, self.categories))
        if self.name == "shortlist":
            folders = shortlist_folders(self.categories)
            return _table(SHORTLIST_COLUMNS, (folder.rows() for folder in folders))
        runs = self._runs()
        left_out = set() if self.run or self.methods else _giving_way(runs)
        notices = [*self._lacking(runs), *_other_words(runs, left_out)]
        runs = [run for run in runs if run not in left_out]
        if self.name == "picks":
            return _table(PICK_COLUMNS, map(_pick_rows, runs), notices)
        notices += _unranked(runs)
        return Table(RANKING_COLUMNS, chain.from_iterable(map(_ranking_rows, runs)), notices)

    def embeddings(self) -> Embeddings:
        if self.name != "embeddings":
            raise UserError(f"Only embeddings come as .npz; ask for “{self.name}” as CSV.")
        vectors = Embeddings(self.categories, self.network)
        vectors.require_all()
        return vectors

    def archive(self) -> Archive:
        if self.run:
            raise UserError("A zip holds methods' latest picks; name the method, not the run.")
        return archive(self.name, self.categories, self.methods)

    def _runs(self) -> list[Run]:
        if self.run:
            return [self.run]
        runs = Run.objects.filter(category__in=self.categories).current()
        if self.methods:
            runs = runs.filter(method__in=self.methods)
        return sorted(
            runs.in_brief(), key=lambda run: (run.category.sort_key, sort_key(run.method))
        )

    def _lacking(self, runs: Sequence[Run]) -> list[str]:
        had = {(run.method, run.category_id) for run in runs}
        return [
            f"“{method}” has no finished run on {listed(names)}."
            for method in self.methods
            if (names := [one.name for one in self.categories if (method, one.pk) not in had])
        ]


def named_export(
    name: str,
    categories: Sequence[str] = (),
    methods: Sequence[str] = (),
    run_id: int | None = None,
    network: str | None = None,
) -> Export:
    """The export that somebody asks for by names. Without any, it is of all categories."""
    if (methods or run_id) and name not in ("picks", "ranking"):
        raise UserError(f"A method or run chooses among picks; leave it out for “{name}”.")
    if network and name != "embeddings":
        raise UserError(f"A network chooses among embeddings; leave it out for “{name}”.")
    if not run_id:
        chosen = find_categories(categories) if categories else list(Category.objects.all())
        return Export(name, chosen, methods_with_runs(methods), network=network or SIGLIP)
    if categories or methods:
        raise UserError("A run has its own category and method; leave those out.")
    if not (run := Run.objects.done().filter(pk=run_id).first()):
        raise UserError(f"There is no finished run {run_id}; check the number, or wait for it.")
    return Export(name, [run.category], run=run)


def archive(table: str, categories: Sequence[Category], methods: Sequence[str] = ()) -> Archive:
    """A table's files. With no methods, the picks are those of each category's best."""
    if table not in ("picks", "shortlist"):
        raise UserError(f"Only picks and shortlists come as files; name this one {table}.csv.")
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
    pool = category.pool().values("source", *CREDIT_COLUMNS, photo_id=F("pk"), **of_image)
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
        *EDGES, "score", "photo_id", "cluster__rank", cluster_size=F("cluster__size"), **of_photo
    )
    for pick in rows:
        yield {**pick, **of_run, "rank": pick["cluster__rank"]}


def _ranking_rows(run: Run) -> Iterator[tuple[Any, ...]]:
    pick = Case(When(cluster__photo=F("photo"), then="cluster__rank"))
    of_photo = ("rank", LISTED_NAME, "score", *EDGES, "fate", pick, "cluster__rank", "similarity")
    rows = run.layouts.order_by("rank").values_list(*of_photo, "photo__image__sha256", "photo")
    return ((run.category.name, run.method, *row, run.pk) for row in rows.iterator())


def _giving_way(runs: Sequence[Run]) -> set[Run]:
    """As in a shortlist, a run that looked for other words serves only if no other can."""
    stale = [run for run in runs if run.has_other_words]
    best = best_runs([run.category for run in stale])
    return {run for run in stale if run != best[run.category_id].run}


def _other_words(runs: Sequence[Run], left_out: set[Run]) -> list[str]:
    names = defaultdict(list)
    for run in runs:
        if run.has_other_words:
            names[run.method, run in left_out].append(run.category.name)
    return [
        f"“{method}” looked for other words on {listed(categories)}"
        f"{', so it is left out there' if is_left_out else ''}; run it again."
        for (method, is_left_out), categories in names.items()
    ]


def _unranked(runs: Sequence[Run]) -> list[str]:
    names = {run.method for run in runs if run.method in METHODS and not METHODS[run.method].ranks}
    return [f"“{name}” does not rank, so its order means nothing." for name in sorted(names)]


def _table(
    columns: Sequence[str], parts: Iterable[Iterable[dict[str, Any]]], notices: Sequence[str] = ()
) -> Table:
    return Table(columns, map(itemgetter(*columns), chain.from_iterable(parts)), notices)
