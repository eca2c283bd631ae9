"""Manifests: tables with a row for each photo, naming a file or a URL."""

import unicodedata
from collections.abc import Callable
from typing import IO

from pipeline.errors import UserError
from pipeline.sources.entries import (
    NOWHERE,
    ON_WEB,
    Entry,
    Place,
    category_name,
    check_count,
    web_address,
)
from pipeline.sources.tables import MissingColumn, Row, Table, read_table

COLUMNS = ("category", "file", "url", "page", "author", "licence", "rank")
ALIASES = {
    "file": ("filename", "filepath", "path"),
    "url": ("image_url", "photo_url", "OriginalURL"),
    "page": ("OriginalLandingURL",),
    "licence": ("license",),
}
LONGEST_CELL = 2000

# Gives the place of a manifest's path, or None if the path leads where it may not.
Finder = Callable[[str], Place | None]


def open_manifest(file: IO[bytes], name: str) -> Table:
    try:
        return read_table(file, ["file"], COLUMNS, ALIASES, name)
    except MissingColumn:
        pass
    try:
        return read_table(file, ["url"], COLUMNS, ALIASES, name)
    except MissingColumn:
        raise MissingColumn(
            f"There is no column file or url in {name}; give it a header row such as category,file."
        ) from None


def manifest_entries(table: Table, category: str, title: str, find: Finder) -> list[Entry]:
    """Entries in the order of `rank`, or else of the rows. A bad row refuses the whole table.

    `category` overrides the column; `title` stands in for it if there is neither.
    """
    if "category" not in table.columns:
        category = category or title
    ranked = []
    for row in table:
        rank = row.number("rank") if row.get("rank") else float("inf")
        ranked.append((rank, _entry(row, category or _category(row), find)))
        check_count(len(ranked), table.name)
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def _category(row: Row) -> str:
    text = row.text("category")
    try:
        return category_name(text)
    except UserError as error:
        raise row.error(str(error)) from error


def _entry(row: Row, category: str, find: Finder) -> Entry:
    column = "file" if row.get("file") or "url" not in row.table.columns else "url"
    source = row.text(column, LONGEST_CELL)
    credit = web_address(row.get("page")), row.get("author"), row.get("licence")
    if column == "url" or web_address(source):
        return Entry(category, source, Place(ON_WEB, source), web_address(source), *credit)
    url = web_address(row.get("url")[:LONGEST_CELL])
    return Entry(category, source, _place(row, source, find), url, *credit)


def _place(row: Row, source: str, find: Finder) -> Place:
    # Windows writes its own slashes, and macOS its own form of accented letters.
    path = source.replace("\\", "/").replace("\0", "")
    for spelling in dict.fromkeys(
        [path, *(unicodedata.normalize(f, path) for f in ("NFC", "NFD"))]
    ):
        place = find(spelling)
        if place is None:
            raise row.error(f"“{source}” leads outside the manifest's folder; use a path inside it")
        if place.kind != NOWHERE:
            break
    assert place is not None
    return place
