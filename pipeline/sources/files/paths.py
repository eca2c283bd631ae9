"""Finding the file that a table's cell names, whichever system the table was written on."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path

from pipeline.names import Spellings, path_key
from pipeline.sources.entries import NOWHERE, Place, Tree, inner_path
from pipeline.sources.files.folders import OUTSIDE, locate

# Gives the place of a cell's path, or None if the path leads where it may not.
Finder = Callable[[str], Place | None]


def disk_finder(folder: Path, roots: Sequence[Path] | None = None) -> Finder:
    @cache
    def children(parent: Path) -> Spellings:
        with suppress(OSError):
            return Spellings(sorted(child.name for child in parent.iterdir()), path_key)
        return Spellings()

    def respelled(parent: Path, part: str) -> Path:
        if os.path.lexists(parent / part):
            return parent / part
        return parent / (children(parent).find(part) or part)

    def find(cell: str) -> Place | None:
        path = cell.replace("\\", "/")
        place = locate(os.path.join(folder, path), roots)  # noqa: PTH118 (pathlib is slow)
        if place.kind == NOWHERE and place is not OUTSIDE:
            place = locate(str(reduce(respelled, Path(path).parts, folder)), roots)
        return None if place is OUTSIDE else place

    return find


def tree_finder(tree: Tree, paths: Spellings, folders: Sequence[str], missing: Place) -> Finder:
    """`paths` are the tree's. A cell's starts in one of `folders`, each "" or ending in a slash."""

    def find(cell: str) -> Place | None:
        if (path := inner_path(cell)) is None:
            return None
        for folder in folders:
            if found := paths.find(folder + path):
                return tree[found]
        return missing

    return find
