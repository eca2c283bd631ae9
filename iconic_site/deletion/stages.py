"""The stages of a deletion. Each may be interrupted and done again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from evaluation.models import Example, Item, StudyCategory
from evaluation.studies.saving import discard_abandoned
from iconic_site.deletion.photos import delete_photo, erase, erase_kept_out
from iconic_site.models import Deletion
from pipeline.categories.leaving import restart_unfinished_runs
from pipeline.imports.categories import stop_adding_to
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Arrival, Category, DeletedRun, Image, Job, KeptOut, Layout, Photo, Run
from pipeline.names import name_key
from pipeline.storage.bulk import batched
from pipeline.storage.photos import delete_files

# Each is a transaction of some tens of milliseconds.
LAYOUTS_AT_ONCE, PHOTOS_AT_ONCE, IMAGES_AT_ONCE = 4000, 900, 200
IMAGES_A_CHUNK = 4000


@contextmanager
def writing(claim: Claim[Any]) -> Iterator[None]:
    """A transaction, then on SQLite as long a pause, in which raters' answers get their turn."""
    with claim.holding():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(time.monotonic() - began)


def ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def delete_records(claim: Claim[Deletion]) -> None:
    job, pk = claim.job, claim.job.target_id
    if job.target == Deletion.Target.CATEGORY:
        delete_category(claim, pk)
    elif job.target == Deletion.Target.RUN:
        delete_run(claim, pk)
    elif job.target == Deletion.Target.IMAGE:
        erase(claim, Image.objects.filter(pk=pk).first())
    elif job.target == Deletion.Target.KEPT_OUT:
        erase_kept_out(claim, KeptOut.objects.filter(pk=pk).first())
    elif job.everywhere:
        erase(claim, Image.objects.filter(photos=pk).first())
    else:
        delete_photo(claim, Photo.objects.filter(pk=pk).first())
    discard_abandoned()  # or their photos would pass for being in use
    with claim.finishing():
        restart_unfinished_runs()


def delete_category(claim: Claim[Deletion], pk: int) -> None:
    Category.objects.filter(pk=pk).update(pool_size=0)
    for run in ids(Run.objects.filter(category=pk)):
        delete_run(claim, run)
    photos = ids(Photo.objects.filter(category=pk))
    for done, batch in enumerate(batched(photos, PHOTOS_AT_ONCE)):
        with writing(claim):
            Photo.objects.filter(pk__in=batch).only("pk").delete()
            claim.report(done * PHOTOS_AT_ONCE, len(photos))
    with claim.holding():
        stop_adding_to(pk, launched_before=claim.job)
        for category in Category.objects.filter(pk=pk):
            StudyCategory.objects.filter(source=category).update(last_name=category.name)
            category.kept_out.update(waits_for=name_key(category.name))
            category.delete()


def delete_run(claim: Claim[Deletion], pk: int) -> None:
    layouts = Layout.objects.filter(run=pk)
    elsewhere = Layout.objects.filter(photo=OuterRef("pk")).exclude(run=pk)
    uploaded = ids(Photo.objects.filter(~Exists(elsewhere), layouts__run=pk, pooled=False))
    with claim.holding():
        # From now on no export or new study takes it for a finished run.
        Job.objects.filter(pk=pk).update(status=Job.Status.CANCELLED, error="It is being deleted.")
        layouts.exclude(cluster=None).update(cluster=None)
        for batch in batched(uploaded, PHOTOS_AT_ONCE):
            Photo.objects.filter(pk__in=batch).delete()
    for batch in batched(ids(layouts), LAYOUTS_AT_ONCE):
        with writing(claim):
            layouts.filter(pk__in=batch).delete()
    with claim.holding():
        run = Run.objects.filter(pk=pk)
        for seen in run.filter(is_uploaded=False).values("category_id", "method", "last_photo_id"):
            DeletedRun.objects.create(**seen)
        run.delete()


def unused_images() -> QuerySet[Image]:
    """Those in no category, no study and no unfinished import."""
    image = OuterRef("pk")
    return Image.objects.filter(
        ~Exists(Photo.objects.filter(image=image)),
        ~Exists(Item.objects.filter(image=image)),
        ~Exists(Example.objects.filter(image=image)),
        ~Exists(Arrival.objects.filter(image=image, state=Arrival.State.STORED)),
    )


def plan_files(job: Deletion) -> Iterator[list[str]]:
    return batched(unused_images().order_by("pk").values_list("sha256", flat=True), IMAGES_A_CHUNK)


def free_files(claim: Claim[Deletion]) -> None:
    """Rows go first, so that none is ever left without its file."""
    for done, batch in enumerate(batched(claim.items, IMAGES_AT_ONCE)):
        with writing(claim):
            unused_images().filter(sha256__in=batch).only("pk").delete()
            claim.report(done * IMAGES_AT_ONCE, len(claim.items))
        kept = Image.objects.filter(sha256__in=batch).values_list("sha256", flat=True)
        for sha256 in set(batch) - set(kept):
            delete_files(sha256)


STAGES = (Stage("Deleting records", delete_records), Stage("Freeing files", free_files, plan_files))


register(Deletion, lambda job: STAGES)
