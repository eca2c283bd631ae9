"""Credit for a folder's photos, from a table among them that names files and their authors."""

from pathlib import PurePosixPath
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Tree
from pipeline.sources.files.manifests import credit_in, open_manifest
from pipeline.sources.files.paths import path_key
from pipeline.sources.files.places import StagingArea

Credits = dict[str, dict[str, Any]]  # fields of an Entry, by its name in the tree


def read_credits(name: str, tree: Tree, staging: StagingArea) -> Credits:
    """What the table `name` says of the tree's files: nothing, if it is any other kind of table."""
    names = {path_key(each): each for each in tree}
    folder = PurePosixPath(name).parent
    credits = {}
    try:
        with staging.open(tree[name]) as file:
            table = open_manifest(file, name)
            if not table.columns.keys() & {"author", "licence"}:
                return {}
            for row in table:
                # A path starts inside the table's folder, or with that folder's name.
                path = path_key(row.get("file"))
                keys = (path_key(f"{folder}/{each}") for each in (path, path.partition("/")[2]))
                if found := next(filter(None, map(names.get, keys)), None):
                    credits[found] = credit_in(row)
    except UserError:
        return {}
    return credits
