"""Anybody's picks: a table of `category,method,file`, or photos in `method/category/` folders."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pipeline.errors import UserError
from pipeline.names import category_name, plain_name, storable
from pipeline.reporting import Report
from pipeline.sources.entries import NOWHERE, Place, Tree, check_count
from pipeline.sources.files.archives import TABLE_SUFFIXES, is_archive
from pipeline.sources.files.folders import PHOTO_NAME, arrange, wrapping
from pipeline.sources.files.listing import unpack
from pipeline.sources.files.paths import Finder, disk_finder, tree_finder
from pipeline.sources.files.places import StagingArea
from pipeline.tables.read import MissingColumn, Table, read_table

COLUMNS = ("category", "method", "file")
ALIASES = {"file": ("source", "filename", "path", "image", "photo")}
LONGEST_METHOD = 80
NOT_INCLUDED = Place(NOWHERE, "Name it as it was added, or zip it with the table.")


class Pick(NamedTuple):
    category: str
    method: str
    source: str
    place: Place
    error: Callable[[str], UserError]  # says where in the upload a fault lies


def picks_in_file(
    file: IO[bytes], name: str, staging: StagingArea, folder: Path | None, report: Report
) -> list[Pick]:
    """The picks of an archive or a table, best first. A table's paths start from `folder`."""
    if is_archive(file):
        return picks_in_tree(unpack(file, name, staging), name, staging, report)
    find = disk_finder(folder) if folder else lambda cell: None
    return picks_in_table(open_table(file, name), find, report)


def picks_in_tree(tree: Tree, name: str, staging: StagingArea, report: Report) -> list[Pick]:
    """The picks of a folder or archive: by the table at its top, or else by its folders."""
    top = "".join(f"{folder}/" for folder in wrapping(list(tree))) if tree else ""
    beside = (path for path in tree if "/" not in path.removeprefix(top))
    tables = [path for path in beside if path.lower().endswith(TABLE_SUFFIXES)]
    for path in tables:
        try:
            with staging.open(tree[path]) as file:
                table = open_table(file, path)
        except MissingColumn:
            if not path.lower().endswith(".txt"):  # which may be only a note
                raise
        else:
            return picks_in_table(table, tree_finder(tree, top, NOT_INCLUDED), report)
    return picks_in_folders({p: tree[p] for p in tree if PHOTO_NAME.search(p)}, name, staging)


def open_table(file: IO[bytes], name: str) -> Table:
    return read_table(file, COLUMNS, ["rank"], ALIASES, name)


def picks_in_table(table: Table, find: Finder, report: Report) -> list[Pick]:
    ranked = []
    for row in table.reporting(report):
        category, method, source = row.text("category"), row.text("method"), row.text("file", 2000)
        place = find(source) or NOT_INCLUDED
        error = partial(table.error, row.line)
        ranked.append((row.rank(), checked(Pick(category, method, source, place, error))))
        check_count(len(ranked), table.name)
    return [pick for _, pick in sorted(ranked, key=lambda pair: pair[0])]


def picks_in_folders(photos: Tree, name: str, staging: StagingArea) -> list[Pick]:
    def error(path: str, cause: str) -> UserError:
        return UserError(f"{path} in {name}: {cause.rstrip('.')}.")

    picks = []
    wrappers = set()
    for entry in arrange(photos, name, name, staging):
        folders = entry.source.split("/")[:-1]
        wrappers.add(tuple(folders[:-2]))
        if len(folders) < 2 or len(wrappers) > 1:
            raise error(entry.source, "arrange the photos as method/category/photo")
        method, category = folders[-2:]
        fault = partial(error, entry.source)
        picks.append(checked(Pick(category, method, entry.source, entry.place, fault)))
    return picks


def checked(pick: Pick) -> Pick:
    method = plain_name(pick.method)
    if not 0 < len(method) <= LONGEST_METHOD:
        raise pick.error(f"give the method a name of up to {LONGEST_METHOD} characters")
    try:
        return pick._replace(
            category=category_name(pick.category), method=method, source=storable(pick.source)
        )
    except UserError as error:
        raise pick.error(str(error)) from error
