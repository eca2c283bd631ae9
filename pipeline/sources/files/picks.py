"""Anybody's picks: a table of `category,method,file`, or photos in `method/category/` folders."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from pipeline.errors import UserError
from pipeline.names import Spellings, category_name, name_key, path_key, plain_name, storable
from pipeline.reporting import Report, phase
from pipeline.sources.entries import NOWHERE, Place, Tree, check_count
from pipeline.sources.files.archives import TABLE_SUFFIXES, is_archive
from pipeline.sources.files.folders import PHOTO_NAME, arrange, wrapping
from pipeline.sources.files.paths import Finder, tree_finder
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import unpack
from pipeline.tables.headers import Required
from pipeline.tables.read import TableFile, read_table
from pipeline.tables.sheets import NotATable
from pipeline.tables.slips import SlipCheck
from pipeline.vision.decode import BadPhoto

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
    sha256: str = ""  # as exports give it, to tell namesakes apart


def picks_in_file(
    file: IO[bytes],
    name: str,
    staging: StagingArea,
    find: Finder,
    report: Report,
    reading: Reading,
) -> list[Pick]:
    """The picks of an archive or a table, best first. `find` finds a table's files."""
    if is_archive(file):
        return picks_in_tree(unpack(file, name, staging, reading), name, staging, report, reading)
    return picks_in_tables([(open_table(file, name, reading), find)], report, reading)


def picks_in_tree(
    tree: Tree, name: str, staging: StagingArea, report: Report, reading: Reading
) -> list[Pick]:
    """The picks of a folder or archive: by all its tables of picks, or else by its folders."""
    photos = {path: place for path, place in tree.items() if PHOTO_NAME.search(path)}
    tables, strays = _tables_in(tree, staging, reading)
    if tables:
        top = "".join(f"{folder}/" for folder in wrapping(list(tree)))
        paths = Spellings(tree, path_key)
        finders = [tree_finder(tree, paths, [t.folder, top], NOT_INCLUDED) for t in tables]
        picks = picks_in_tables(list(zip(tables, finders, strict=True)), report, reading)
    else:
        # With no other reading, a spreadsheet was meant as the picks. A text file may be a note.
        meant = next((strays[path] for path in strays if not path.lower().endswith(".txt")), None)
        try:
            picks = picks_in_folders(photos, name, staging)
        except UserError as error:
            raise UserError(f"{meant} Without a table: {error}") if meant else error from None
        if meant and not picks:
            raise meant
    used = {pick.place for pick in picks} | {tree[table.name] for table in tables}
    for path in (path for path, place in tree.items() if place not in used):
        if path in strays:
            reading.pass_over(path, "not readable as a table of category, method and file")
        else:
            reading.pass_over(path, "not in any table" if tables else "not named as a photo is")
    return picks


def _tables_in(
    tree: Tree, staging: StagingArea, reading: Reading
) -> tuple[list[TableFile], dict[str, UserError]]:
    """The tables of picks, and why each of the other tables is not one."""
    folders = {name_key(name) for name in {n for path in tree for n in path.split("/")[:-1]}}
    tables, strays = [], dict[str, UserError]()
    captions = {PHOTO_NAME.sub(".txt", path) for path in tree if PHOTO_NAME.search(path)}
    for path in sorted(p for p in tree.keys() - captions if p.lower().endswith(TABLE_SUFFIXES)):
        try:
            with staging.open(tree[path]) as file:
                tables.append(open_table(file, path, reading))
        except BadPhoto as error:
            strays[path] = UserError(f"{path}: {error}")
        except NotATable as error:
            with staging.open(tree[path]) as file:
                if _says_more_than(folders, file, path, reading):
                    raise
            strays[path] = error
    return tables, strays


def _says_more_than(folders: set[str], file: IO[bytes], name: str, reading: Reading) -> bool:
    """Whether a table that lacks a column is one of picks all the same, rather than of scores.

    It is if it ranks files, or puts them under categories or methods that no folder is named for.
    """
    nearly: Required = ["file", ("category", "method")]
    with suppress(NotATable):
        table = read_table(file, nearly, ["rank"], ALIASES, name, encoding=reading.encoding)
        names = (row.get("category") or row.get("method") for row in table)
        return "rank" in table.columns or not folders.issuperset(map(name_key, filter(None, names)))
    return False


def open_table(file: IO[bytes], name: str, reading: Reading) -> TableFile:
    return read_table(file, COLUMNS, ["rank", "sha256"], ALIASES, name, encoding=reading.encoding)


def picks_in_tables(
    tables: list[tuple[TableFile, Finder]], report: Report, reading: Reading
) -> list[Pick]:
    ranked = []
    categories, methods = SlipCheck("category"), SlipCheck("method")
    for number, (table, find) in enumerate(tables):
        start, end = (100 * each // len(tables) for each in (number, number + 1))
        for row in table.reporting(phase(report, start, end)):
            category = categories.check(row.text("category"), row)
            method = methods.check(row.text("method"), row)
            place = find(source := row.text("file", 2000)) or NOT_INCLUDED
            reading.require_one(place, row)
            error = partial(row.table.error, row.line)
            pick = Pick(category, method, source, place, error, row.get("sha256"))
            ranked.append((row.rank(), checked(pick)))
            check_count(len(ranked), table.name)
        reading.notes += table.notes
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
