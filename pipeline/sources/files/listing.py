"""From whatever a user gave (a folder, archive, manifest, photo or upload) to its entries."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from pipeline.errors import UserError
from pipeline.names import Spellings, path_key, storable
from pipeline.sources.entries import NOWHERE, Entry, Place, Tree, check_count
from pipeline.sources.files.archives import (
    SUFFIXES,
    TABLE_SUFFIXES,
    is_archive,
    refuse_other_archive,
    without_suffix,
)
from pipeline.sources.files.credits import Credits, read_credits
from pipeline.sources.files.folders import PHOTO_NAME, arrange, locate, walk, wrapping
from pipeline.sources.files.manifests import manifest_entries, open_manifest
from pipeline.sources.files.paths import Finder, disk_finder, tree_finder
from pipeline.sources.files.places import StagingArea, unreadable
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import unpack
from pipeline.tables.encodings import NotUnicode
from pipeline.tables.read import TableFile
from pipeline.tables.sheets import NotATable
from pipeline.vision.decode import BadPhoto

TEXT_FILES_TRIED = 20  # since there may be a caption for every photo
NOT_INCLUDED = Place(NOWHERE, "It did not come with its manifest; add the two together.")
NESTED = Place(NOWHERE, "It is an archive among other files; add it by itself.")
UNREAD_TABLE = Place(NOWHERE, "It is not a photo; if it is a manifest, add it by itself.")


@dataclass
class Listing:
    """The listing of one source. `category`, unless it is empty, takes every photo."""

    category: str
    staging: StagingArea
    reading: Reading

    def of_path(self, path: Path, roots: Sequence[Path] | None, own_data: Path) -> list[Entry]:
        """The entries of a path on this machine. With `roots`, nothing outside them is read."""
        name = storable(path.name)
        try:
            if path.is_dir():
                return self.of_folder(walk(path, roots, own_data), name)
            file = path.open("rb")
        except OSError as error:
            if error.filename != str(path):
                raise
            raise UserError(f"{storable(str(path))}: {unreadable(error)}") from error
        with file:
            place, find = locate(str(path), roots), disk_finder(path.parent, roots)
            return self.of_file(file, name, place, storable(path.parent.name), find)

    def of_folder(self, tree: Tree, name: str) -> list[Entry]:
        return self._by_folder(self._with_archives_opened(tree), name)

    def of_file(
        self, file: IO[bytes], name: str, place: Place, folder: str, find: Finder
    ) -> list[Entry]:
        """An archive, a photo of this folder, or a manifest whose files `find` finds."""
        is_photo = self.staging.holds_photo(place)
        if is_archive(file) or (name.lower().endswith(SUFFIXES) and not is_photo):
            tree = unpack(file, name, self.staging, self.reading)
            return self._of_bundle(tree, without_suffix(name))
        if is_photo or PHOTO_NAME.search(name):
            return [Entry(self.category or folder, name, place)]
        refuse_other_archive(file, name)
        table, title = open_manifest(file, name, self.reading), PurePosixPath(name).stem
        return manifest_entries(table, self.category, title, find, self.reading)

    def of_upload(self, tree: Tree) -> list[Entry]:
        if len(tree) == 1:
            ((name, place),) = tree.items()
            title = PurePosixPath(name).name
            with self.staging.open(place) as file:
                if is_archive(file):
                    tree = unpack(file, title, self.staging, self.reading)
                    return self._of_bundle(tree, without_suffix(title))
                refuse_other_archive(file, title)
        return self._of_bundle(self._with_archives_opened(tree), "photos")

    def _of_bundle(self, tree: Tree, title: str) -> list[Entry]:
        """The entries of an archive or upload: by its manifest if it has one, or else by folder."""
        for name in tree:
            if name.lower().endswith(SUFFIXES):
                tree[name] = NESTED
        if manifest := self._manifest(tree):
            return self._by_manifest(tree, manifest)
        return self._by_folder(tree, title)

    def _by_folder(self, tree: Tree, title: str) -> list[Entry]:
        tables = [name for name in _spreadsheets(tree) if not self.staging.holds_photo(tree[name])]
        paths = Spellings(tree if tables else (), path_key)
        left = tree | {name: UNREAD_TABLE for name in tables if tree[name].kind != NOWHERE}
        credits: Credits = {}
        for name in tables:
            table = self._open(name, tree)
            if table and (found := read_credits(table, tree, paths, self.reading)):
                credits |= found
                del left[name]
        return [
            each._replace(**credits[each.source]) if each.source in credits else each
            for each in arrange(left, title, self.category, self.staging)
        ]

    def _by_manifest(self, tree: Tree, manifest: TableFile) -> list[Entry]:
        """The manifest's entries, then the photos that it leaves out, for the report to name."""
        path = PurePosixPath(manifest.name)
        find = tree_finder(tree, Spellings(tree, path_key), [manifest.folder], NOT_INCLUDED)
        entries = manifest_entries(manifest, self.category, path.stem, find, self.reading)
        if not entries:
            return []
        for name in _spreadsheets(tree):
            if name != manifest.name:
                self.reading.pass_over(name, f"{manifest.name} is the manifest")
        listed = {entry.place for entry in entries}
        unlisted = f"It is not in {path.name}; list it there, or leave that table out."
        left = [name for name in tree if tree[name] not in listed and PHOTO_NAME.search(name)]
        return entries + [Entry(entries[0].category, n, Place(NOWHERE, unlisted)) for n in left]

    def _with_archives_opened(self, tree: Tree) -> Tree:
        """Where there are archives and no loose photos, as with shards, treat each as a folder."""
        archives = [name for name in tree if name.lower().endswith(SUFFIXES)]
        if not archives or any(PHOTO_NAME.search(name) for name in tree):
            return tree | dict.fromkeys(archives, NESTED)
        for name in archives:
            try:
                with self.staging.open(tree.pop(name)) as file:
                    inside = unpack(file, name, self.staging, self.reading)
                tree |= {f"{name}/{path}": place for path, place in inside.items()}
            except NotUnicode:
                raise
            except UserError as error:
                tree[name] = Place(NOWHERE, str(error))
            check_count(len(tree), "This set of archives")
        return tree

    def _manifest(self, tree: Tree) -> TableFile | None:
        """A table that came alone, or the one at the top that puts files in categories."""
        depth = len(wrapping(list(tree))) if tree else 0
        top = [name for name in tree if name.count("/") == depth]
        if len(tree) == 1 and top[0].lower().endswith(TABLE_SUFFIXES):
            with self.staging.open(tree[top[0]]) as file:
                return open_manifest(file, top[0], self.reading)
        texts = [name for name in top if name.lower().endswith(".txt")][:TEXT_FILES_TRIED]
        tables = (self._open(name, tree) for name in [*_spreadsheets(top), *texts])
        found = [table for table in tables if table and {"category", "file"} <= table.columns]
        if len(found) > 1:
            raise UserError(
                f"Both {found[0].name} and {found[1].name} are manifests; keep only one."
            )
        return found[0] if found else None

    def _open(self, name: str, tree: Tree) -> TableFile | None:
        """A table among other files, if it names files. Its faults come with its rows."""
        with suppress(NotATable, BadPhoto), self.staging.open(tree[name]) as file:
            return open_manifest(file, name, self.reading)
        return None


def _spreadsheets(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.lower().endswith((".csv", ".tsv", ".xlsx"))]
