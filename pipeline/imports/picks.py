"""Anybody's method: uploaded picks become finished runs, and their photos stay out of the pool."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import transaction
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.imports.images import NewImage, digest, examine, image_ids, register
from pipeline.methods import METHODS
from pipeline.methods.base import Group, Selection, store_selection
from pipeline.models import Category, Job, Photo, Run
from pipeline.names import Spellings, path_key
from pipeline.sources.entries import NOWHERE, Place
from pipeline.sources.files.folders import walk
from pipeline.sources.files.picks import Pick, picks_in_file, picks_in_tree
from pipeline.sources.files.places import StagingArea
from pipeline.storage.bulk import batched
from pipeline.storage.photos import save_original
from pipeline.vision.decode import BadPhoto

DEFAULT_PICKS, MOST_PICKS = 100, 1000
MOST_LISTS = 5000

Progress = Callable[[list[Pick]], Iterable[Pick]]


@dataclass
class Upload:
    """Checked picks. Nothing is stored until every one of them has been read."""

    staging: StagingArea
    # By category, then method: each distinct photo's hash, best first, and its name.
    lists: dict[str, dict[str, dict[str, str]]] = field(default_factory=lambda: defaultdict(dict))
    files: dict[str, tuple[NewImage, Place]] = field(default_factory=dict)  # by hash
    sources: dict[str, dict[str, str]] = field(default_factory=dict)
    methods: Spellings = field(default_factory=Spellings)

    def add(self, pick: Pick, category: str) -> None:
        method = self.methods.adopt(pick.method)
        if method in METHODS:  # the picks would pass for that method's latest run
            method = f"{method} (uploaded)"
        sha256 = self.find(pick, category) if pick.place.kind == NOWHERE else self.read(pick)
        self.lists[category].setdefault(method, {}).setdefault(sha256, pick.source)

    def read(self, pick: Pick) -> str:
        try:
            data = self.staging.read(pick.place)
            if (sha256 := digest(data)) not in self.files:
                self.files[sha256] = examine(sha256, data), pick.place
        except BadPhoto as error:
            raise pick.error(f"“{pick.source}” is not a usable photo. {error}") from error
        return sha256

    def find(self, pick: Pick, category: str) -> str:
        """A photo that the category has already, by the name that it was added under."""
        if category not in self.sources:
            photos = Photo.objects.filter(category__name=category).order_by("pooled", "-pk")
            named = dict(photos.values_list("source", "image__sha256").iterator())
            self.sources[category] = {path_key(name): named[name] for name in named} | named
        known = self.sources[category]
        if sha256 := known.get(pick.source) or known.get(path_key(pick.source)):
            return sha256
        raise pick.error(f"“{pick.source}” is not a photo of “{category}”. {pick.place.name}")


@contextmanager
def temporary_staging() -> Iterator[StagingArea]:
    with TemporaryDirectory() as folder, StagingArea(FileSystemStorage(folder), "picks") as staging:
        yield staging


def upload_file(file: IO[bytes], name: str, picks: int = DEFAULT_PICKS) -> list[Run]:
    """Add a browser's upload, which cannot name files on this machine."""
    with temporary_staging() as staging:
        return save(check(picks_in_file(file, name, staging, None), name, staging), picks)


def upload_path(path: Path, picks: int = DEFAULT_PICKS, progress: Progress = iter) -> list[Run]:
    with temporary_staging() as staging:
        if not (path.is_dir() or path.is_file()):
            raise UserError(f"There is no file or folder “{path}”; check its path.")
        if path.is_dir():
            listed = picks_in_tree(walk(path, None, settings.DATA_DIR), path.name, staging)
        else:
            with path.open("rb") as file:
                listed = picks_in_file(file, path.name, staging, path.parent)
        return save(check(progress(listed), path.name, staging), picks)


def check(listed: Iterable[Pick], name: str, staging: StagingArea) -> Upload:
    upload = Upload(staging)
    categories = Spellings(sorted(Category.objects.values_list("name", flat=True)))
    for pick in listed:
        upload.add(pick, categories.adopt(pick.category))
    if not upload.lists:
        raise UserError(
            f"{name} holds no picks; give a table of category,method,file, "
            "or photos in method/category folders."
        )
    if sum(map(len, upload.lists.values())) > MOST_LISTS:
        raise UserError(f"{name} has more than {MOST_LISTS:,} lists of picks; upload it in parts.")
    return upload


def save(upload: Upload, picks: int) -> list[Run]:
    """Make a run of each list. They all count as finished at one stroke, or none is left."""
    if not 1 <= picks <= MOST_PICKS:
        raise UserError(f"The number of picks must be between 1 and {MOST_PICKS:,}.")
    for batch in batched(upload.files.values(), 200):
        for image, place in batch:
            save_original(image.sha256, upload.staging.read(place))
        with transaction.atomic():
            register([image for image, _ in batch])
    version = f"upload {digest(repr((dict(upload.lists), picks)).encode())[:8]}"
    with ExitStack() as undo:
        runs = [
            unfinished_run(category, method, sources, version, picks, undo).pk
            for category, lists in upload.lists.items()
            for method, sources in lists.items()
        ]
        done = {"status": Job.Status.DONE, "error": "", "finished": timezone.now()}
        Job.objects.filter(pk__in=runs).update(**done)
        undo.pop_all()
    return list(Run.objects.filter(pk__in=runs).select_related("category").order_by("pk"))


def unfinished_run(
    name: str, method: str, sources: dict[str, str], version: str, picks: int, undo: ExitStack
) -> Run:
    category, is_new = Category.objects.get_or_create(name=name)
    if is_new:
        undo.callback(delete_if_unused, category)
    # Only a kill, which allows no undoing, leaves this error to be seen.
    cut_short = {"status": Job.Status.FAILED, "error": "The upload was cut short; upload it again."}
    run = Run.objects.create(category=category, method=method, version=version, **cut_short)
    undo.callback(run.delete)
    ranking = photo_ids(category, sources)
    store_selection(run, Selection(ranking, [Group(photo) for photo in ranking[:picks]]))
    return run


def delete_if_unused(category: Category) -> None:
    """Another upload or import may have come to use it meanwhile."""
    if not category.runs.exists() and not category.pool().exists():
        category.delete()


def photo_ids(category: Category, sources: dict[str, str]) -> list[int]:
    """The category's photos with these hashes. Those that it lacks are added, outside its pool."""
    ids: dict[str, int] = {}
    for hashes in batched(sources, 500):
        images = {pk: sha256 for sha256, pk in image_ids(hashes).items()}
        # Naming the category here would make the database scan it for every batch.
        found = Photo.objects.filter(image__in=images).order_by("pooled")
        rows = found.values_list("category", "image", "pk")
        ids |= {images[image]: pk for owner, image, pk in rows if owner == category.pk}
        added = Photo.objects.bulk_create(
            Photo(category=category, image_id=image, source=sources[sha256], pooled=False)
            for image, sha256 in images.items()
            if sha256 not in ids
        )
        ids |= {images[photo.image_id]: photo.pk for photo in added}
    return [ids[sha256] for sha256 in sources]


def summary(runs: list[Run]) -> list[str]:
    """A sentence for each method."""
    by_method = defaultdict(list)
    for run in runs:
        by_method[run.method].append(run)
    sentences = []
    for method, own in by_method.items():
        ranked, picks = sum(r.counts["ranked"] for r in own), sum(r.clusters.count() for r in own)
        where = f"“{own[0].category}”" if len(own) == 1 else f"{len(own):,} categories"
        rest = f", heading rankings of {ranked:,} photos" * (ranked > picks)
        sentences.append(f"Added “{method}”: {picks:,} pick{'s' * (picks > 1)} in {where}{rest}.")
    return sentences
