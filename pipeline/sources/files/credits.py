"""Credit for a folder's photos, from a table among them that names files and their authors."""

from typing import Any

from pipeline.names import Spellings
from pipeline.sources.entries import Tree, inner_path
from pipeline.sources.files.manifests import credit_in
from pipeline.sources.files.reading import Reading
from pipeline.tables.read import TableFile
from pipeline.wording import counted

Credits = dict[str, dict[str, Any]]  # fields of an Entry, by its name in the tree


def read_credits(table: TableFile, tree: Tree, paths: Spellings, reading: Reading) -> Credits:
    """What a table says of the tree's files: nothing, if it is any other kind of table."""
    if "file" not in table.columns or not table.columns & {"author", "licence"}:
        return {}
    credits = {}
    for row in table:
        # A path starts inside the table's folder, or with that folder's name.
        path = inner_path(row.get("file")) or row.get("file")
        _, _, below_first = path.partition("/")
        if found := paths.find(table.folder + path) or paths.find(table.folder + below_first):
            reading.require_one(tree[found], row)
            credits[found] = credit_in(row)
    read, *remarks = table.notes
    reading.notes += [f"{read} It credits {counted(len(credits), 'photo')}.", *remarks]
    return credits
