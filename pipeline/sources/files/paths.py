"""Finding the file that a table's cell names, whichever system the table was written on."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path

from pipeline.names import plain_name
from pipeline.sources.entries import NOWHERE, Place, Tree, inner_path
from pipeline.sources.files.folders import OUTSIDE, locate

# Gives the place of a cell's path, or None if the path leads where it may not.
Finder = Callable[[str], Place | None]


def path_key(path: str) -> str:
    """One form for the spellings that name the same file on Windows or macOS."""
    return plain_name(inner_path(path) or path).casefold()


def disk_finder(folder: Path, roots: Sequence[Path] | None = None) -> Finder:
    @cache
    def children(parent: Path) -> dict[str, str]:
        with suppress(OSError):
            return {path_key(child.name): child.name for child in sorted(parent.iterdir())}
        return {}

    def respelled(parent: Path, part: str) -> Path:
        exact = parent / part
        return (
            exact if os.path.lexists(exact) else parent / children(parent).get(path_key(part), part)
        )

    def find(cell: str) -> Place | None:
        path = cell.replace("\\", "/")
        place = locate(os.path.join(folder, path), roots)  # noqa: PTH118 (pathlib is slow)
        if place.kind == NOWHERE and place is not OUTSIDE:
            place = locate(str(reduce(respelled, Path(path).parts, folder)), roots)
        return None if place is OUTSIDE else place

    return find


def tree_finder(tree: Tree, folder: str, missing: Place) -> Finder:
    """`folder` holds the table, and is empty or ends with a slash."""
    alike = {path_key(name): place for name, place in tree.items()}

    def find(cell: str) -> Place | None:
        if (path := inner_path(cell)) is None:
            return None
        return tree.get(folder + path) or alike.get(path_key(folder + path), missing)

    return find
