"""Anybody's method: reading and checking an upload of picks, and saying what it added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import transaction

from pipeline.errors import UserError
from pipeline.imports.images import NewImage, digest, examine, register
from pipeline.imports.uploaded_runs import CheckedPicks, store_runs
from pipeline.methods import METHODS
from pipeline.models import Category, Photo, Run
from pipeline.names import Spellings, path_key
from pipeline.reporting import Report, phase, unreported
from pipeline.sources.entries import NOWHERE, Place
from pipeline.sources.files.folders import walk
from pipeline.sources.files.picks import Pick, picks_in_file, picks_in_tree
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.storage import local
from pipeline.storage.bulk import batched
from pipeline.storage.photos import save_original
from pipeline.vision.decode import BadPhoto
from pipeline.wording import counted

DEFAULT_PICKS, MOST_PICKS = 100, 1000
MOST_LISTS = 5000
IMAGES_A_WRITE = 200


def upload_path(
    path: Path,
    picks: int = DEFAULT_PICKS,
    report: Report = unreported,
    reading: Reading | None = None,
) -> list[Run]:
    """Make a finished run of each list in a table, archive or folder on this machine."""
    if not (path.is_dir() or path.is_file()):
        raise UserError(f"There is no file or folder “{path}”; check its path.")
    reading = reading or Reading()
    with _temporary_staging() as staging:
        if path.is_dir():
            tree = walk(path, None, settings.DATA_DIR)
            listed = picks_in_tree(tree, path.name, staging, phase(report, 0, 20), reading)
            return store_runs(_check(listed, path.name, picks, staging, report))
        with path.open("rb") as file:
            checked = check_file(file, path.name, picks, staging, report, reading, path.parent)
        return store_runs(checked)


def check_file(
    file: IO[bytes],
    name: str,
    picks: int,
    staging: StagingArea,
    report: Report,
    reading: Reading,
    folder: Path | None = None,
) -> CheckedPicks:
    """The slow part of an upload. If every pick is sound it stores their images, but no more.

    Without a `folder`, a table cannot name files on this machine.
    """
    listed = picks_in_file(file, name, staging, folder, phase(report, 0, 20), reading)
    return _check(listed, name, picks, staging, report)


def check_pick_count(picks: int) -> None:
    if not 1 <= picks <= MOST_PICKS:
        raise UserError(f"The number of picks must be between 1 and {MOST_PICKS:,}.")


def summary(runs: Sequence[Run]) -> list[str]:
    """A sentence for each method."""
    by_method = defaultdict(list)
    for run in runs:
        by_method[run.method].append(run)
    sentences = []
    for method, own in by_method.items():
        ranked = sum(run.counts["ranked"] for run in own)
        picks = sum(run.clusters.count() for run in own)
        where = f"“{own[0].category}”" if len(own) == 1 else f"{len(own):,} categories"
        rest = f", heading rankings of {ranked:,} photos" if ranked > picks else ""
        sentences.append(f"Added “{method}”: {counted(picks, 'pick')} in {where}{rest}.")
    return sentences


class IncludedFiles:
    """The files that came with the picks. Each is read once, in the order they are stored in."""

    def __init__(self, listed: list[Pick], staging: StagingArea, report: Report) -> None:
        self.staging = staging
        self.hashes: dict[Place, str] = {}
        self.faults: dict[Place, str] = {}
        self.images: dict[str, tuple[NewImage, Place]] = {}  # by hash
        places = sorted({pick.place for pick in listed if pick.place.kind != NOWHERE})
        for done, place in enumerate(places):
            report(done, len(places))
            try:
                data = staging.read(place)
                self.hashes[place] = sha256 = digest(data)
                if sha256 not in self.images:
                    self.images[sha256] = examine(sha256, data), place
            except BadPhoto as fault:
                self.faults[place] = str(fault)

    def hash_of(self, pick: Pick) -> str:
        if pick.place in self.faults:
            raise pick.error(f"“{pick.source}” is not a usable photo. {self.faults[pick.place]}")
        return self.hashes[pick.place]

    def store(self, report: Report) -> None:
        for number, batch in enumerate(batched(self.images.values(), IMAGES_A_WRITE)):
            report(number * IMAGES_A_WRITE, len(self.images))
            with local.flushing_together():
                for image, place in batch:
                    save_original(image.sha256, self.staging.read(place))
            with transaction.atomic():
                register([image for image, _ in batch])


class AddedPhotos:
    """The photos that a category has already, by the names that they were added under."""

    def __init__(self, category: str, category_id: int | None) -> None:
        self.category = category
        # Of namesakes the last counts: one in the pool, and then the oldest.
        photos = Photo.objects.filter(category=category_id).order_by("pooled", "-pk")
        self.hashes = dict(photos.values_list("source", "image__sha256").iterator())
        self.sources = Spellings(self.hashes, path_key)

    def hash_of(self, pick: Pick) -> str:
        if (source := self.sources.find(pick.source)) is None:
            advice = pick.place.name
            raise pick.error(f"“{pick.source}” is not a photo of “{self.category}”. {advice}")
        return self.hashes[source]


def _check(
    listed: list[Pick], name: str, picks: int, staging: StagingArea, report: Report
) -> CheckedPicks:
    check_pick_count(picks)
    if not listed:
        raise UserError(
            f"{name} holds no picks; give a table of category,method,file, "
            "or photos in method/category folders."
        )
    included = IncludedFiles(listed, staging, phase(report, 20, 70))
    checked = CheckedPicks(picks, dict(Category.objects.values_list("name", "pk")))
    categories, methods = Spellings(sorted(checked.category_ids)), Spellings()

    @cache
    def added_to(category: str) -> AddedPhotos:
        return AddedPhotos(category, checked.category_ids.get(category))

    for pick in listed:
        category, method = categories.adopt(pick.category), methods.adopt(pick.method)
        if method in METHODS:  # the picks would pass for that method's latest run
            method = f"{method} (uploaded)"
        photos = added_to(category) if pick.place.kind == NOWHERE else included
        checked.add(category, method, photos.hash_of(pick), pick.source)
    if sum(map(len, checked.lists.values())) > MOST_LISTS:
        raise UserError(f"{name} has more than {MOST_LISTS:,} lists of picks; upload it in parts.")
    included.store(phase(report, 70, 95))
    return checked


@contextmanager
def _temporary_staging() -> Iterator[StagingArea]:
    with TemporaryDirectory() as folder, StagingArea(FileSystemStorage(folder), "picks") as staging:
        yield staging
