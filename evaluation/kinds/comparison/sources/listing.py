"""From whatever a user gave (a folder, archive, table or upload) to models' files and prompts."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings

from evaluation.kinds.comparison.sources.folders import models_folder, read_folders
from evaluation.kinds.comparison.sources.sent import name_models, take_named_files
from evaluation.kinds.comparison.sources.tables import (
    NOT_INCLUDED,
    Descriptions,
    Listing,
    open_images,
    open_prompts,
    read_images,
    read_prompts,
)
from pipeline.errors import UserError
from pipeline.names import Spellings, path_key, storable
from pipeline.sources.entries import NOWHERE, Place, Tree
from pipeline.sources.files.archives import SUFFIXES, is_archive
from pipeline.sources.files.folders import PHOTO_NAME, walk, wrapping
from pipeline.sources.files.paths import Finder, disk_finder, tree_finder
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import unpack
from pipeline.tables.read import TableFile
from pipeline.tables.sheets import NotATable
from pipeline.vision.decode import BadPhoto

SPREADSHEETS = (".csv", ".tsv", ".xlsx")

Opener = Callable[[IO[bytes], str, Reading], TableFile]


@dataclass
class Source:
    """Each method gives the models' files, and what a table of prompts says, if there is one."""

    staging: StagingArea
    reading: Reading

    def of_paths(self, images: Path, prompts: Path | None) -> tuple[Listing, Descriptions]:
        for path in filter(None, (images, prompts)):
            if not (path.is_file() or (path is images and path.is_dir())):
                what = "file or folder" if path is images else "file"
                raise UserError(f"There is no {what} “{storable(str(path))}”; check its path.")
        table, beside = None, []
        if prompts:
            with prompts.open("rb") as file:
                table = open_prompts(file, storable(prompts.name), self.reading)
            beside = [_on_disk(prompts.parent)]
        if images.is_dir():
            tree = walk(images.resolve(), None, settings.DATA_DIR)
            return self._of_tree(tree, table, beside, _on_disk(images))
        with images.open("rb") as file:
            name = storable(images.name)
            if is_archive(file) or name.lower().endswith(SUFFIXES):
                return self._of_tree(unpack(file, name, self.staging, self.reading), table, beside)
            listed = open_images(file, name, self.reading)
        finders = [_on_disk(images.parent)]
        described = read_prompts(table, _first(beside + finders), self.reading) if table else {}
        return read_images(listed, _first(finders), self.reading), described

    def of_upload(
        self, tree: Tree, prompts: TableFile | None, models: Mapping[str, str] = {}
    ) -> tuple[Listing, Descriptions]:
        """Archives that come without loose images are opened, each as a folder if several.

        `models` gives each model's name, by its folder or its archive.
        """
        by_path = take_named_files(tree, self.staging)
        archives = [name for name in tree if name.lower().endswith(SUFFIXES)]
        if models or any(map(PHOTO_NAME.search, tree)):
            archives = [name for name in archives if name in models]
        for name in archives:
            with self.staging.open(tree.pop(name)) as file:
                inside = unpack(file, name, self.staging, self.reading)
            folder = f"{name.rpartition('.')[0]}/" if archives[1:] else ""
            folder = f"{name}/" if models else folder
            tree |= {folder + path: place for path, place in inside.items()}
        listing, described = self._of_tree(tree, prompts, [by_path], by_path)
        if models:
            name_models(listing, models)
        return listing, described

    def _of_tree(
        self, tree: Tree, prompts: TableFile | None, beside: list[Finder], *last: Finder
    ) -> tuple[Listing, Descriptions]:
        """A path in a table is tried `beside` the prompts, then in the tree, and `last` there."""
        top = models_folder([path for path in tree if PHOTO_NAME.search(path)])
        outer = "".join(f"{folder}/" for folder in wrapping(list(tree) or [""]))
        paths = Spellings(tree, path_key)

        def inside(table: TableFile) -> Finder:
            return tree_finder(tree, paths, [table.folder, top, outer, ""], NOT_INCLUDED)

        above = [path for path in tree if top.startswith(path[: path.rfind("/") + 1])]
        tables = [path for path in sorted(above) if path.lower().endswith(SPREADSHEETS)]
        images = self._only_table(tree, tables, open_images, "images")
        others = [path for path in tables if not images or path != images.name]
        prompts = prompts or self._only_table(tree, others, open_prompts, "prompts")
        described: Descriptions = {}
        if prompts:
            find = _first([*beside, inside(prompts), *last])
            described = read_prompts(prompts, find, self.reading)
        if images:
            return read_images(images, _first([inside(images), *last]), self.reading), described
        named = [one.reference for one in described.values() if one.reference]
        references = {file.place for file in named}
        if prompts:  # the tree may hold copies of those that were found beside the table
            references |= set(filter(None, map(inside(prompts), (file.name for file in named))))
            references -= {place for place in references if place.kind == NOWHERE}
            tree = {path: tree[path] for path in tree if path != top + prompts.name}
            tree.pop(prompts.name, None)
        listing = read_folders(tree, described, references, self.reading)
        if not listing.files:
            raise UserError(
                "No model's images were found; give a folder for each model, as in model/id.png, "
                "or a table of prompt,model,file together with the files that it names."
            )
        return listing, described

    def _only_table(
        self, tree: Tree, paths: list[str], open_table: Opener, what: str
    ) -> TableFile | None:
        found = []
        for path in paths:
            with suppress(NotATable, BadPhoto), self.staging.open(tree[path]) as file:
                found.append(open_table(file, path, self.reading))
        if found[1:]:
            raise UserError(
                f"Both {found[0].name} and {found[1].name} list {what}; "
                "keep only one, or give the right one by itself."
            )
        return found[0] if found else None


def _on_disk(folder: Path) -> Finder:
    """Paths are spelled as `walk` spells them, so that one file has one place."""
    root = folder.resolve()
    find = disk_finder(root)
    return lambda cell: find(os.path.normpath(root / cell.replace("\\", "/")))


def _first(finders: list[Finder]) -> Finder:
    def find(cell: str) -> Place | None:
        places = (each(cell) for each in finders)
        return next((one for one in places if one and one.kind != NOWHERE), None) or finders[0](
            cell
        )

    return find
