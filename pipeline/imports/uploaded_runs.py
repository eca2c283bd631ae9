"""Checked picks become finished runs. Their photos stay out of the pool.

One transaction stores them all, so that nothing is ever left half made. Raters wait for it,
which is why rows go in as plain values rather than through `store_selection`.
"""

from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from pipeline.categories.naming import CategoryNames
from pipeline.errors import UserError
from pipeline.imports.images import digest, image_ids
from pipeline.imports.rows import NewPhoto
from pipeline.imports.upload_report import added_report, left_out_report
from pipeline.models import Category, Cluster, Job, KeptOut, Layout, Photo, Run
from pipeline.names import unused_name
from pipeline.storage.bulk import IDS_A_QUERY, batched, insert

Sources = dict[str, str]  # each photo's name in the upload, by its hash, best first


@dataclass
class CheckedPicks:
    """Lists of photos whose images are stored."""

    file_name: str
    picks: int  # how many at the top of each list
    category_ids: dict[str, int]  # of the categories that there were, by the names that they had
    lists: dict[str, dict[str, Sources]] = field(default_factory=dict)  # by category, then method
    left_out: dict[str, str] = field(default_factory=dict)  # reasons, by photo

    def add(self, category: str, method: str, sha256: str, source: str) -> None:
        """A photo that is listed twice keeps its better rank."""
        self.lists.setdefault(category, {}).setdefault(method, {}).setdefault(sha256, source)

    def hashes(self) -> set[str]:
        return {sha256 for lists in self.lists.values() for sha256 in _every_source(lists)}


class Upload(NamedTuple):
    runs: list[Run]
    report: list[str]


@transaction.atomic
def store_runs(checked: CheckedPicks) -> Upload:
    """Store a new version of each method, unless the very same upload is its latest."""
    names = CategoryNames()
    categories = {name: _category(name, checked, names) for name in checked.lists}
    content = [(categories[name].pk, lists) for name, lists in checked.lists.items()]
    inputs = {"digest": digest(repr((content, checked.picks)).encode())}
    left_out = left_out_report(checked.left_out)

    methods = {method for lists in checked.lists.values() for method in lists}
    earlier = list(Run.objects.filter(is_uploaded=True, method__in=methods).current())
    count = sum(map(len, checked.lists.values()))
    # A run has notes only once it has lost photos.
    if len(earlier) == count and all(run.inputs == inputs and not run.notes for run in earlier):
        repeated = f"These picks are here already, as {earlier[0].version}; nothing was added."
        return Upload(earlier, [repeated, *left_out])

    version, runs = _new_version(checked.file_name), []
    for name, lists in checked.lists.items():
        photo_ids = _photo_ids(categories[name], _every_source(lists))
        for method, sources in lists.items():
            run = Run(category=categories[name], method=method, version=version, inputs=inputs)
            ranking = {photo_ids[sha256]: source for sha256, source in sources.items()}
            runs.append(_store_run(run, ranking, checked.picks))
    return Upload(runs, [*added_report(runs, earlier, checked.picks), *left_out])


def _every_source(lists: dict[str, Sources]) -> Sources:
    """Each photo under the first name that it has."""
    every: Sources = {}
    for sources in lists.values():
        for sha256, source in sources.items():
            every.setdefault(sha256, source)
    return every


def _category(name: str, checked: CheckedPicks, names: CategoryNames) -> Category:
    """It may have been renamed, deleted or made since the picks were checked.

    The drawn sample takes only picks from among its own photos.
    """
    known = Category.objects.select_for_update().filter(pk=checked.category_ids.get(name, 0))
    if not (category := known.first()):
        return names.own(name)
    if category.is_sample:
        drawn = set(category.photos.values_list("image__sha256", flat=True))
        if not drawn.issuperset(_every_source(checked.lists[name])):
            return names.own(name)
    return category


def _new_version(file_name: str) -> str:
    used = set(Run.objects.filter(is_uploaded=True).values_list("version", flat=True).distinct())
    return unused_name(f"{file_name[:80]}, {timezone.now():%Y-%m-%d %H:%M} UTC", used)


def _photo_ids(category: Category, sources: Sources) -> dict[str, int]:
    """The category's photos with these hashes. Those that it lacks are added, outside its pool."""
    ids: dict[str, int] = {}
    for hashes in batched(sources, IDS_A_QUERY):
        images = image_ids(hashes)
        erased = KeptOut.objects.filter(reason=KeptOut.Reason.ERASED, sha256__in=hashes)
        if len(images) < len(hashes) or erased.exists():
            raise UserError("Photos were deleted during the upload; try again.")
        photos = _photos_by_image(category, list(images.values()))
        lacking = [
            NewPhoto(category.pk, images[sha256], sources[sha256], position=0, pooled=False)
            for sha256 in hashes
            if images[sha256] not in photos
        ]
        if lacking:
            insert(Photo, NewPhoto._fields, lacking)
            photos |= _photos_by_image(category, [photo.image_id for photo in lacking])
        ids |= {sha256: photos[image] for sha256, image in images.items()}
    return ids


def _photos_by_image(category: Category, images: list[int]) -> dict[int, int]:
    # Naming the category in the query would make the database scan it for every batch.
    photos = Photo.objects.filter(image__in=images).order_by("pooled")
    rows = photos.values_list("category", "image", "pk")
    return {image: pk for owner, image, pk in rows if owner == category.pk}


def _store_run(run: Run, ranking: dict[int, str], picks: int) -> Run:
    """`ranking` holds the photos' names in the upload by their ids, best first."""
    run.is_uploaded, run.status, run.finished = True, Job.Status.DONE, timezone.now()
    run.counts = {"pool": 0, "ranked": len(ranking)}
    run.save()
    run_id, fate = run.pk, Layout.Fate.RANKED.value
    insert(
        Cluster,
        ("run_id", "rank", "photo_id", "size"),
        ((run_id, rank, photo, 1) for rank, photo in enumerate(islice(ranking, picks), 1)),
    )
    clusters = dict(run.clusters.values_list("rank", "pk"))
    insert(
        Layout,
        ("run_id", "rank", "photo_id", "name", "fate", "cluster_id", "similarity"),
        (
            (run_id, rank, photo, name, fate, clusters.get(rank), 1.0 if rank <= picks else None)
            for rank, (photo, name) in enumerate(ranking.items(), 1)
        ),
    )
    return run
