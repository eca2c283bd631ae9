"""Manifests: tables with a row for each photo, naming a file or a URL."""

from typing import IO, Any

from pipeline.errors import UserError
from pipeline.names import category_name
from pipeline.sources.entries import CREDIT_COLUMNS, ON_WEB, Entry, Place, check_count, web_address
from pipeline.sources.files.paths import Finder
from pipeline.sources.files.reading import Reading
from pipeline.tables.read import Row, TableFile, read_table
from pipeline.tables.slips import SlipCheck

COLUMNS = ("category", "file", *CREDIT_COLUMNS, "rank")
ALIASES = {
    "file": ("filename", "filepath", "path"),
    "url": ("image_url", "photo_url", "OriginalURL"),
    "page": ("OriginalLandingURL",),
    "licence": ("license",),
    "licence_url": ("license_url",),
}
LONGEST_CELL = 2000


def open_manifest(file: IO[bytes], name: str, reading: Reading) -> TableFile:
    return read_table(file, [("file", "url")], COLUMNS, ALIASES, name, encoding=reading.encoding)


def manifest_entries(
    table: TableFile, category: str, title: str, find: Finder, reading: Reading
) -> list[Entry]:
    """Entries in the order of `rank`, or else of the rows. A bad row refuses the whole table.

    `category` overrides the column; `title` stands in for it if there is neither.
    """
    if "category" not in table.columns:
        category = category or title
    ranked, slips = [], SlipCheck("category")
    for row in table:
        entry = _entry(row, category or slips.check(_category(row), row), find)
        reading.require_one(entry.place, row)
        ranked.append((row.rank(), entry))
        check_count(len(ranked), table.name)
    reading.notes += table.notes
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
    credit = credit_in(row)
    if column == "url" or web_address(source):
        credit["url"] = web_address(source)
        return Entry(category, source, Place(ON_WEB, source), **credit)
    if not (place := find(source)):
        raise row.error(f"“{source}” leads outside the manifest's folder; use a path inside it")
    return Entry(category, source, place, **credit)


def credit_in(row: Row) -> dict[str, Any]:
    """The fields of an Entry that say whose photo it is."""
    return {
        "url": web_address(row.get("url")[:LONGEST_CELL]),
        "page": web_address(row.get("page")),
        "author": row.get("author"),
        "licence": row.get("licence"),
        "licence_url": web_address(row.get("licence_url")),
        "attribution": row.get("attribution"),
    }
