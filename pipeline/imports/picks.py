"""Anybody's method: reading and checking an upload of picks."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import IO

from django.conf import settings

from pipeline import wording
from pipeline.categories.kept_out import Gate
from pipeline.errors import UserError
from pipeline.imports.images import NewImage, digest, examine, store_examined
from pipeline.imports.named_photos import NamedPhotos
from pipeline.imports.staging import temporary_staging
from pipeline.imports.uploaded_runs import CheckedPicks, Upload, store_runs
from pipeline.methods import METHODS
from pipeline.models import Category, Run
from pipeline.models.shortlists import SHORTLIST
from pipeline.names import Spellings, name_key, storable
from pipeline.reporting import Report, phase, unreported
from pipeline.sources.entries import NOWHERE, Place, Tree
from pipeline.sources.files.folders import walk
from pipeline.sources.files.paths import Finder, disk_finder
from pipeline.sources.files.picks import Pick, picks_in_file, picks_in_tree
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.storage.bulk import batched
from pipeline.storage.keeping import keeping_files
from pipeline.vision.decode import BadPhoto

DEFAULT_PICKS, MOST_PICKS = 100, 1000
MOST_LISTS = 5000
IMAGES_A_WRITE = 200


@keeping_files()
def upload_path(
    path: Path,
    picks: int = DEFAULT_PICKS,
    report: Report = unreported,
    reading: Reading | None = None,
) -> Upload:
    """Make a finished run of each list in a table, archive or folder on this machine."""
    if not (path.is_dir() or path.is_file()):
        raise UserError(f"There is no file or folder “{path}”; check its path.")
    reading = reading or Reading()
    with temporary_staging() as staging:
        if path.is_dir():
            tree = walk(path, None, settings.DATA_DIR)
            return store_runs(check_folder(tree, path.name, picks, staging, report, reading))
        with path.open("rb") as file:
            find = disk_finder(path.parent)
            checked = check_file(file, path.name, picks, staging, report, reading, find)
        return store_runs(checked)


def check_folder(
    tree: Tree,
    name: str,
    picks: int,
    staging: StagingArea,
    report: Report,
    reading: Reading,
    known: Mapping[str, int] = {},
) -> CheckedPicks:
    listed = picks_in_tree(tree, name, staging, phase(report, 0, 20), reading)
    return _check(listed, name, picks, staging, report, known)


def check_file(
    file: IO[bytes],
    name: str,
    picks: int,
    staging: StagingArea,
    report: Report,
    reading: Reading,
    find: Finder = lambda cell: None,
    known: Mapping[str, int] = {},
) -> CheckedPicks:
    """The slow part of an upload. If every pick is sound it stores their images, but no more.

    Without `find`, a table can name only photos that the site has. `known` has the ids that
    categories' names had when it was sent.
    """
    listed = picks_in_file(file, name, staging, find, phase(report, 0, 20), reading)
    return _check(listed, name, picks, staging, report, known)


def check_pick_count(picks: int) -> None:
    if not 1 <= picks <= MOST_PICKS:
        raise UserError(f"The number of picks must be between 1 and {MOST_PICKS:,}.")


class IncludedFiles:
    """The files that came with the picks. Each is read once, in the order they are stored in."""

    def __init__(self, picks: list[Pick], staging: StagingArea, report: Report) -> None:
        self.staging = staging
        self.hashes: dict[Place, str] = {}
        self.faults: dict[Place, str] = {}
        self.images: dict[str, tuple[NewImage, Place]] = {}  # by hash
        self.names = {pick.place: pick.source for pick in picks if pick.place.kind != NOWHERE}
        places = sorted(self.names)
        for done, place in enumerate(places):
            report(done, len(places))
            try:
                data = staging.read(place)
                self.hashes[place] = sha256 = digest(data)
                if sha256 not in self.images:
                    self.images[sha256] = examine(sha256, data), place
            except BadPhoto as fault:
                self.faults[place] = str(fault)

    def refusal(self, pick: Pick, gate: Gate) -> str | None:
        if pick.place in self.faults:
            return None
        image, _ = self.images[self.hashes[pick.place]]
        return gate.refusal(image.sha256, image.picture, pick.source)

    def hash_of(self, pick: Pick, method: str) -> str:
        if pick.place in self.faults:
            others = [self.names[place] for place in self.faults if place != pick.place]
            also = f" Nor can these be used: {wording.listed(others)}" if others else ""
            raise pick.error(
                f"“{pick.source}” is not a usable photo. {self.faults[pick.place]}{also}"
            )
        return self.hashes[pick.place]

    def store(self, hashes: set[str], report: Report) -> None:
        wanted = [image for sha256, (image, _) in self.images.items() if sha256 in hashes]
        for number, batch in enumerate(batched(wanted, IMAGES_A_WRITE)):
            report(number * IMAGES_A_WRITE, len(wanted))
            store_examined(batch, lambda image: self.staging.read(self.images[image.sha256][1]))


class MethodNames:
    """One spelling for each uploaded method, and never that of a built-in one."""

    def __init__(self) -> None:
        uploaded = Run.objects.filter(is_uploaded=True).values_list("method", flat=True)
        self.spellings = Spellings(uploaded.order_by("method").distinct())

    def of(self, name: str) -> str:
        # Or else the picks would pass for that method's latest run.
        is_built_in = name_key(name) in METHODS
        # An upload from before there were shortlists keeps its name, for later ones to replace it.
        is_shortlist = name_key(name) == SHORTLIST and not self.spellings.find(name)
        return self.spellings.adopt(f"{name} (uploaded)" if is_built_in or is_shortlist else name)


def _check(
    listed: list[Pick],
    name: str,
    picks: int,
    staging: StagingArea,
    report: Report,
    known: Mapping[str, int] = {},
) -> CheckedPicks:
    check_pick_count(picks)
    if not listed:
        raise UserError(
            f"{name} holds no picks; give a table of category,method,file, "
            "or photos in method/category folders."
        )
    included = IncludedFiles(listed, staging, phase(report, 20, 70))
    category_ids = {**dict(Category.objects.values_list("name", "pk")), **known}
    checked = CheckedPicks(storable(name), picks, category_ids)
    categories, method_name = Spellings(sorted(checked.category_ids)), cache(MethodNames().of)
    named_in = cache(lambda category: NamedPhotos(category, checked.category_ids.get(category)))
    gate_of = cache(lambda category: Gate(checked.category_ids.get(category)))
    for pick in listed:
        category, method = categories.adopt(pick.category), method_name(pick.method)
        photos = named_in(category) if pick.place.kind == NOWHERE else included
        if refusal := photos.refusal(pick, gate_of(category)):
            checked.left_out[f"{pick.source} of “{category}”"] = refusal
        else:
            checked.add(category, method, photos.hash_of(pick, method), pick.source)
    if not checked.lists:
        raise UserError(f"No pick in {name} can be added. {next(iter(checked.left_out.values()))}")
    if sum(map(len, checked.lists.values())) > MOST_LISTS:
        raise UserError(
            f"{name} has more than {MOST_LISTS:,} lists of picks; upload fewer methods at a time."
        )
    included.store(checked.hashes(), phase(report, 70, 95))
    return checked
