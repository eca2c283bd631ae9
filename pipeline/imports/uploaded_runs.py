"""Checked picks become finished runs. Their photos stay out of the pool.

One transaction stores them all, so that nothing is ever left half made. Raters wait for it,
which is why rows go in as plain values rather than through `store_selection`.
"""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.imports.images import digest, image_ids
from pipeline.imports.rows import NewPhoto
from pipeline.models import Category, Cluster, Job, Layout, Photo, Run
from pipeline.storage.bulk import batched, insert

HASHES_A_QUERY = 900

Sources = dict[str, str]  # each photo's name in the upload, by its hash, best first


@dataclass
class CheckedPicks:
    """Lists of photos whose images are stored."""

    picks: int  # how many at the top of each list
    category_ids: dict[str, int]  # of the categories that there were, by the names that they had
    lists: dict[str, dict[str, Sources]] = field(default_factory=dict)  # by category, then method

    def add(self, category: str, method: str, sha256: str, source: str) -> None:
        """A photo that is listed twice keeps its better rank."""
        self.lists.setdefault(category, {}).setdefault(method, {}).setdefault(sha256, source)

    @property
    def version(self) -> str:
        """Tells two uploads of one method apart."""
        return f"upload {digest(repr((self.lists, self.picks)).encode())[:8]}"


def store_runs(checked: CheckedPicks) -> list[Run]:
    version, runs = checked.version, []
    with transaction.atomic():
        for name, lists in checked.lists.items():
            category = _locked_category(name, checked.category_ids.get(name))
            every_source: Sources = {}
            for sources in lists.values():
                for sha256, source in sources.items():
                    every_source.setdefault(sha256, source)
            photo_ids = _photo_ids(category, every_source)
            for method, sources in lists.items():
                ranking = [photo_ids[sha256] for sha256 in sources]
                runs.append(_store_run(category, method, version, ranking, checked.picks))
    return runs


def _locked_category(name: str, pk: int | None) -> Category:
    """It may have been renamed, deleted or made since the picks were checked."""
    categories = Category.objects.select_for_update()
    if pk is not None and (category := categories.filter(pk=pk).first()):
        return category
    return categories.get_or_create(name=name)[0]


def _photo_ids(category: Category, sources: Sources) -> dict[str, int]:
    """The category's photos with these hashes. Those that it lacks are added, outside its pool."""
    ids: dict[str, int] = {}
    for hashes in batched(sources, HASHES_A_QUERY):
        images = image_ids(hashes)
        if len(images) < len(hashes):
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


def _store_run(
    category: Category, method: str, version: str, ranking: list[int], picks: int
) -> Run:
    run = Run.objects.create(
        category=category,
        method=method,
        version=version,
        status=Job.Status.DONE,
        finished=timezone.now(),
        counts={"pool": 0, "ranked": len(ranking)},
    )
    run_id, fate = run.pk, Layout.Fate.RANKED.value
    insert(
        Cluster,
        ("run_id", "rank", "photo_id", "size"),
        ((run_id, rank, photo, 1) for rank, photo in enumerate(ranking[:picks], 1)),
    )
    clusters = dict(run.clusters.values_list("rank", "pk"))
    insert(
        Layout,
        ("run_id", "rank", "photo_id", "fate", "cluster_id", "similarity"),
        (
            (run_id, rank, photo, fate, clusters.get(rank), 1.0 if rank in clusters else None)
            for rank, photo in enumerate(ranking, 1)
        ),
    )
    return run
