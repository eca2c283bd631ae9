"""Which category each name in an import's source stands for.

A name is tied to a category's id as soon as there is such a category, so that renaming the
category misleads neither the import nor its report. New categories are made only for photos that
have arrived.
"""

from collections.abc import Iterable

from django.db import transaction

from pipeline.categories.naming import categories_named
from pipeline.jobs.stages import begin_stage, lock
from pipeline.models import Arrival, Category, Import, Job, PicksUpload

GONE = 0  # the id of a category that was deleted
FETCHING = 1  # the stage that reads or downloads photos
CATEGORY_DELETED = "Its category was deleted; `iconic add` brings that back."


def go_on_from_earlier(job: Import) -> None:
    """Give a new import the ties of the earlier ones of its source, as when `start` is repeated.

    Its photos then follow categories that were renamed or merged, and make no deleted one again.
    """
    identity = ("origin", "path", "service", "words", "category")
    same = Import.objects.filter(**{name: getattr(job, name) for name in identity})
    for ids in (
        same.filter(status=Job.Status.DONE).order_by("pk").values_list("category_ids", flat=True)
    ):
        job.category_ids |= ids
    job.goes_on = bool(job.category_ids)
    job.may_have_moved = job.origin == Import.Origin.PATH and not job.goes_on


def deleted_names(job: Import) -> set[str]:
    """Of the categories that were deleted after the import, or an earlier one, was asked for."""
    if not job.goes_on:
        return set()
    return job.category_ids.keys() - tied_categories(job, job.category_ids).keys()


def retie(category_id: int, new_id: int) -> None:
    """In every import: after a merge, or with GONE after a deletion, since ids can be reused."""
    for jobs in (Import.objects.all(), PicksUpload.objects.exclude(status=Job.Status.DONE)):
        for pk, ids in jobs.values_list("pk", "category_ids"):
            if category_id in ids.values():
                tied = {name: new_id if old == category_id else old for name, old in ids.items()}
                jobs.filter(pk=pk).update(category_ids=tied)


def may_be_adding_to(category_id: int) -> bool:
    """Whether an import under way has tied the category, or has yet to list its names."""
    active = Import.objects.filter(status__in=Job.ACTIVE)
    ties = active.values_list("category_ids", flat=True)
    is_listing = active.filter(chunks__stage__lt=FETCHING).exclude(chunks__stage__gte=FETCHING)
    return is_listing.exists() or any(category_id in ids.values() for ids in ties)


def stop_adding_to(category_id: int, launched_before: Job) -> None:
    """Paused and stopped imports must not make a category again once it is deleted."""
    unfinished = Import.objects.filter(pk__lt=launched_before.pk).exclude(status=Job.Status.DONE)
    for job in unfinished:
        if names := [name for name, pk in job.category_ids.items() if pk == category_id]:
            unfinished.filter(pk=job.pk).update(goes_on=True)
            waiting = job.arrivals.filter(category__in=names, state__in=Arrival.UNDER_WAY)
            waiting.update(state=Arrival.State.SKIPPED, reason=CATEGORY_DELETED)
            # Planned afresh, since a link was to be fetched for one of its rows only.
            if job.chunks.filter(stage=FETCHING).delete()[0]:
                begin_stage(job, FETCHING)
    retie(category_id, GONE)


def existing_categories(job: Import) -> dict[str, int]:
    """Ids by name, of those that it may add to. A name that it has tied keeps its id."""
    own = Category.objects.filter(is_sample=job.is_sample)
    return dict(own.values_list("name", "pk")) | job.category_ids


def tie(job: Import, ids: dict[str, int]) -> None:
    if ids.items() <= job.category_ids.items():
        return
    row = Import.objects.filter(pk=job.pk)
    with transaction.atomic():
        if lock(job.pk):
            job.category_ids = row.values_list("category_ids", flat=True).get() | ids
            row.update(category_ids=job.category_ids)


def tied_categories(job: Import, names: Iterable[str]) -> dict[str, Category]:
    """By these names, but for those that have no category, or whose category has been deleted."""
    ids = {name: job.category_ids[name] for name in names if name in job.category_ids}
    found = Category.objects.in_bulk(ids.values())
    return {name: found[pk] for name, pk in ids.items() if pk in found}


def destinations(job: Import, names: list[str]) -> dict[str, Category]:
    """The categories for these names' photos, made if need be."""
    categories = tied_categories(job, names)
    if untied := [name for name in names if name not in categories]:
        categories |= categories_named(untied, job.is_sample)
    tie(job, {name: category.pk for name, category in categories.items()})
    return categories
