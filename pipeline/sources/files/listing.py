"""From whatever a user gave (a folder, archive, manifest, photo or upload) to its entries."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from pipeline.errors import UserError
from pipeline.names import storable
from pipeline.sources.entries import NOWHERE, Entry, Place, Tree, check_count
from pipeline.sources.files.archives import (
    SUFFIXES,
    TABLE_SUFFIXES,
    is_archive,
    read_archive,
    without_suffix,
)
from pipeline.sources.files.credits import Credits, read_credits
from pipeline.sources.files.folders import PHOTO_NAME, arrange, locate, walk, wrapping
from pipeline.sources.files.manifests import manifest_entries, open_manifest
from pipeline.sources.files.paths import disk_finder, tree_finder
from pipeline.sources.files.places import StagingArea, unreadable
from pipeline.tables.read import Table

TABLES_TRIED = 20
NOT_INCLUDED = Place(NOWHERE, "It did not come with its manifest; add the two together.")
NESTED = Place(NOWHERE, "It is an archive among other files; add it by itself.")
UNREAD_TABLE = Place(NOWHERE, "It is not a photo; if it is a manifest, add it by itself.")


def list_path(
    path: Path, category: str, staging: StagingArea, roots: Sequence[Path] | None, own_data: Path
) -> list[Entry]:
    """The entries of a path on this machine. With `roots`, nothing outside them is read."""
    name = storable(path.name)
    try:
        if path.is_dir():
            tree = _with_archives_opened(walk(path, roots, own_data), staging)
            return _by_folder(tree, name, category, staging)
        file = path.open("rb")
    except OSError as error:
        if error.filename != str(path):
            raise
        raise UserError(f"{storable(str(path))}: {unreadable(error)}") from error
    with file:
        place = locate(str(path), roots)
        if is_archive(file) or (name.lower().endswith(SUFFIXES) and not staging.holds_photo(place)):
            return list_bundle(unpack(file, name, staging), without_suffix(name), category, staging)
        if staging.holds_photo(place) or PHOTO_NAME.search(name):
            return [Entry(category or storable(path.parent.name), name, place)]
        if name.lower().endswith((".7z", ".rar")):
            raise UserError(f"{name} is not a zip or tar archive; unpack it and add the folder.")
        find = disk_finder(path.parent, roots)
        return manifest_entries(open_manifest(file, name), category, storable(path.stem), find)


def list_upload(tree: Tree, category: str, staging: StagingArea) -> list[Entry]:
    if len(tree) == 1:
        ((name, place),) = tree.items()
        title = PurePosixPath(name).name
        with staging.open(place) as file:
            if is_archive(file):
                tree = unpack(file, title, staging)
                return list_bundle(tree, without_suffix(title), category, staging)
    return list_bundle(_with_archives_opened(tree, staging), "photos", category, staging)


def list_bundle(tree: Tree, title: str, category: str, staging: StagingArea) -> list[Entry]:
    """The entries of an archive or upload: by its manifest if it has one, or else by folder."""
    for name in tree:
        if name.lower().endswith(SUFFIXES):
            tree[name] = NESTED
    if manifest := _manifest(tree, staging):
        return _by_manifest(tree, manifest, category)
    return _by_folder(tree, title, category, staging)


def _by_folder(tree: Tree, title: str, category: str, staging: StagingArea) -> list[Entry]:
    tables = [name for name in tree if name.lower().endswith((".csv", ".tsv", ".xlsx"))]
    unread = {name: UNREAD_TABLE for name in tables if not staging.holds_photo(tree[name])}
    tree = tree.copy()
    credits: Credits = {}
    for name in list(unread)[:TABLES_TRIED]:
        if found := read_credits(name, tree, staging):
            credits |= found
            del tree[name], unread[name]
    entries = arrange(tree | unread, title, category, staging)
    return [
        each._replace(**credits[each.source]) if each.source in credits else each
        for each in entries
    ]


def _by_manifest(tree: Tree, manifest: Table, category: str) -> list[Entry]:
    """The manifest's entries, then the photos that it leaves out, so that the report names them."""
    path = PurePosixPath(manifest.name)
    find = tree_finder(tree, manifest.name.removesuffix(path.name), NOT_INCLUDED)
    entries = manifest_entries(manifest, category, path.stem, find)
    listed = {entry.place for entry in entries}
    unlisted = Place(NOWHERE, f"It is not in {path.name}; list it there, or leave that table out.")
    left = [name for name in tree if tree[name] not in listed and PHOTO_NAME.search(name)]
    if not entries:
        return []
    return entries + [Entry(entries[0].category, name, unlisted) for name in left]


def unpack(file: IO[bytes], name: str, staging: StagingArea) -> Tree:
    tree = {
        member.name: Place(NOWHERE, member.fault) if member.fault else staging.put(member.data)
        for member in read_archive(file, name)
    }
    staging.flush()
    return tree


def _with_archives_opened(tree: Tree, staging: StagingArea) -> Tree:
    """Where there are archives and no loose photos, as with shards, treat each as a folder."""
    archives = [name for name in tree if name.lower().endswith(SUFFIXES)]
    if not archives or any(PHOTO_NAME.search(name) for name in tree):
        return tree | dict.fromkeys(archives, NESTED)
    for name in archives:
        try:
            with staging.open(tree.pop(name)) as file:
                inside = unpack(file, name, staging)
            tree |= {f"{name}/{path}": place for path, place in inside.items()}
        except UserError as error:
            tree[name] = Place(NOWHERE, str(error))
        check_count(len(tree), "This set of archives")
    return tree


def _manifest(tree: Tree, staging: StagingArea) -> Table | None:
    """A table that came alone, or the one at the top that puts files in categories."""
    depth = len(wrapping(list(tree))) if tree else 0
    tables = [n for n in tree if n.count("/") == depth and n.lower().endswith(TABLE_SUFFIXES)]
    found = []
    # Text files come last, since there may be a caption for every photo.
    for name in sorted(tables, key=lambda name: name.endswith(".txt"))[:TABLES_TRIED]:
        try:
            with staging.open(tree[name]) as file:
                table = open_manifest(file, name)
        except UserError:
            if len(tree) == 1:
                raise
            continue
        if len(tree) == 1 or {"category", "file"} <= table.columns.keys():
            found.append(table)
    if len(found) > 1:
        raise UserError(f"Both {found[0].name} and {found[1].name} are manifests; keep only one.")
    return found[0] if found else None
