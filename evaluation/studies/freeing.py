"""Freeing the files that nothing uses any more, after any deletion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from evaluation.models import Example, FileFreeing, Item, Study
from pipeline.jobs import queue
from pipeline.jobs.giving_way import give_way, later, writing
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Arrival, Image, Job, Photo
from pipeline.storage.bulk import batched
from pipeline.storage.keeping import FilesInUse, freeing_files, reaches_every_host
from pipeline.storage.photos import delete_files

IMAGES_AT_ONCE = 200  # a transaction of some tens of milliseconds
IMAGES_A_CHUNK = 4000


@contextmanager
def freeing_images_of(study: Study) -> Iterator[None]:
    """Delete a study or its parts inside this. A job then frees any images in no category."""
    own = {"image__isnull": False, "image__photos": None}
    in_no_category = study.items.filter(**own).exists() or study.examples.filter(**own).exists()
    yield
    if in_no_category:
        queue.launch(FileFreeing(alone=not reaches_every_host()))


def unused_images() -> QuerySet[Image]:
    """Those in no category, no study and no unfinished import."""
    image = OuterRef("pk")
    return Image.objects.filter(
        ~Exists(Photo.every.filter(image=image)),
        ~Exists(Item.objects.filter(image=image)),
        ~Exists(Example.objects.filter(image=image)),
        ~Exists(Arrival.objects.filter(image=image, state=Arrival.State.STORED)),
    )


def plan_files(job: Job) -> Iterator[list[str]]:
    return batched(unused_images().order_by("pk").values_list("sha256", flat=True), IMAGES_A_CHUNK)


def free_files(claim: Claim[Any]) -> None:
    done = claim.chunk.progress  # before it gave way
    for batch in batched(claim.items[done:], IMAGES_AT_ONCE):
        with freeing(claim):
            free(claim, batch)
        claim.report(done := done + len(batch), len(claim.items))


@contextmanager
def freeing(claim: Claim[Any]) -> Iterator[None]:
    """A moment in which no job or backup relies on a file. If there is none now, it comes back."""
    give_way(claim.job)
    try:
        with freeing_files():
            yield
    except FilesInUse:
        if reaches_every_host():  # or other jobs would wait for a backup too
            Job.objects.filter(pk=claim.job.pk).update(alone=False)
        raise later() from None


def free(claim: Claim[Any], hashes: list[str]) -> None:
    """Inside `freeing`. Rows go first, so that none is ever left without its file."""
    with writing(claim):
        unused_images().filter(sha256__in=hashes).only("pk").delete()
    kept = Image.objects.filter(sha256__in=hashes).values_list("sha256", flat=True)
    for sha256 in set(hashes) - set(kept):
        delete_files(sha256)


FREEING: Stage[Any] = Stage("Freeing files", free_files, plan_files)
register(FileFreeing, lambda job: [FREEING], makes_room=True)
