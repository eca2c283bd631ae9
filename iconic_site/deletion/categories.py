"""Clearing away a deleted category's rows and files, a few at a time, while other jobs work."""

from django.db.models import Q

from evaluation.studies.freeing import IMAGES_AT_ONCE, free, freeing
from iconic_site.deletion.hiding import hide
from iconic_site.models import Deletion
from pipeline.jobs.giving_way import give_way, writing
from pipeline.jobs.stages import Claim
from pipeline.models import Category, Job, Layout, Photo
from pipeline.storage.bulk import delete_plainly
from pipeline.storage.keeping import reaches_every_host

LAYOUTS_AT_ONCE = 4000  # a transaction of some tens of milliseconds


def delete_category(claim: Claim[Deletion]) -> None:
    job = claim.job
    with claim.holding():
        hide(job.target_id, job)  # unless that was done at its launch
        job.alone = not reaches_every_host()
        job.save(update_fields=["alone"])
    for pk in _to_clear(job):
        _clear_layouts(claim, pk)
        _clear_photos(claim, pk)
        with claim.holding():
            Category.every.filter(pk=pk).delete()


def _to_clear(job: Deletion) -> list[int]:
    """Its own, and any whose deletion was stopped."""
    at_work = Deletion.objects.filter(status__in=Job.ACTIVE, target=job.target).values("target_id")
    wanted = Q(pk=job.target_id) | ~Q(pk__in=at_work)
    return list(Category.every.filter(wanted, is_deleted=True).values_list("pk", flat=True))


def _clear_layouts(claim: Claim[Deletion], pk: int) -> None:
    some = Layout.objects.filter(run__category=pk).values("pk")[:LAYOUTS_AT_ONCE]
    while some.exists():
        give_way(claim.job)
        with writing(claim):
            delete_plainly(Layout, some)


def _clear_photos(claim: Claim[Deletion], pk: int) -> None:
    """Each goes with its image, so that other deletions find no heap of unused ones."""
    photos = Photo.every.filter(category=pk)
    left = photos.count()
    total = max(left, claim.chunk.size)
    if claim.items:  # those that it had in hand when it was interrupted
        with freeing(claim):
            free(claim, claim.items)
    while batch := dict(photos.values_list("pk", "image__sha256")[:IMAGES_AT_ONCE]):
        with freeing(claim):
            with writing(claim):
                Photo.every.filter(pk__in=batch).only("pk").delete()
                claim.held().update(items=list(batch.values()))
                claim.report(total - left, total)
            free(claim, list(batch.values()))
        left -= len(batch)
