"""Credit for a folder's photos, from a table among them that names files and their authors."""

from pathlib import PurePosixPath
from typing import Any

from pipeline.errors import UserError
from pipeline.names import Spellings, path_key
from pipeline.sources.entries import Tree, inner_path
from pipeline.sources.files.manifests import credit_in, open_manifest
from pipeline.sources.files.places import StagingArea

Credits = dict[str, dict[str, Any]]  # fields of an Entry, by its name in the tree


def read_credits(name: str, tree: Tree, staging: StagingArea) -> Credits:
    """What the table `name` says of the tree's files: nothing, if it is any other kind of table."""
    folder = name.removesuffix(PurePosixPath(name).name)
    credits = {}
    try:
        with staging.open(tree[name]) as file:
            table = open_manifest(file, name)
            if not table.columns.keys() & {"author", "licence"}:
                return {}
            paths = Spellings(tree, path_key)
            for row in table:
                # A path starts inside the table's folder, or with that folder's name.
                path = inner_path(row.get("file")) or row.get("file")
                _, _, below_first = path.partition("/")
                if found := paths.find(folder + path) or paths.find(folder + below_first):
                    credits[found] = credit_in(row)
    except UserError:
        return {}
    return credits
