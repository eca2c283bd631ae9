"""What a program's upload can say that a folder cannot: models' names, and paths of any shape."""

import re
from collections.abc import Mapping

from evaluation.kinds.comparison.sources.tables import LONGEST_MODEL, Listing
from pipeline.errors import UserError
from pipeline.imports.sent import name_for
from pipeline.names import name_key, plain_name
from pipeline.sources.entries import Place, Tree
from pipeline.sources.files.paths import Finder
from pipeline.sources.files.places import StagingArea
from pipeline.tables.read import TableFile

NAMED = re.compile("named/[0-9a-f]{64}")  # as `name_for` gives them


def files_named(table: TableFile) -> dict[str, str]:
    """Each path in a table of images or prompts, and the name to send its file by."""
    cells = (row.get(column) for row in table for column in ("file", "reference"))
    return {cell: name_for(cell) for cell in cells if cell}


def take_named_files(tree: Tree, staging: StagingArea) -> Finder:
    """Take those files out of the tree, and give what finds them by their cells.

    One that came with the models' folders too is found there, as it would be on a disk, so that a
    folder of references is not taken for a model.
    """
    taken = {path: tree.pop(path) for path in list(tree) if NAMED.fullmatch(path)}

    def find(cell: str) -> Place | None:
        if not (sent := taken.get(name_for(cell))):
            return None
        parts = cell.replace("\\", "/").split("/")
        endings = (tree.get("/".join(parts[start:])) for start in range(len(parts) - 1))
        alike = (one for one in endings if one and one.size == sent.size)
        return next((one for one in alike if staging.read(one) == staging.read(sent)), sent)

    return find


def check_models(models: Mapping[str, str]) -> None:
    for name in models.values():
        if not 0 < len(plain_name(name)) <= LONGEST_MODEL:
            raise UserError(f"Give each model a name of 1 to {LONGEST_MODEL} characters.")
    if len({name_key(plain_name(name)) for name in models.values()}) < len(models):
        raise UserError("Two models are named too alike; rename one.")


def name_models(listing: Listing, models: Mapping[str, str]) -> None:
    """Call each model what `models` calls its folder, and keep them in that order."""
    files = listing.files
    if len(models) == len(files) == 1:  # a lone model's inner folder is taken for its own
        files = dict(zip(models, files.values(), strict=True))
    names = {plain_name(folder): plain_name(name) for folder, name in models.items()}
    files = {plain_name(folder): by_id for folder, by_id in files.items()}
    if stray := files.keys() - names.keys():
        raise UserError(
            f"The folder “{min(stray)}” would be a model of its own; "
            "give each model a folder that holds its images directly."
        )
    if empty := [name for folder, name in names.items() if folder not in files]:
        raise UserError(f"No images of “{empty[0]}” were found; check what was given for it.")
    listing.files = {name: files[folder] for folder, name in names.items()}
