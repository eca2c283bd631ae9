"""Making a study's display copies before its raters ask for them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet

from evaluation.crowd import practice
from evaluation.kinds import KINDS, kind_of
from evaluation.models import Copying, Item, Study
from evaluation.models.pools import takes_pools
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.jobs.supervisor import core_count
from pipeline.models import Job
from pipeline.reporting import Report
from pipeline.storage.bulk import batched
from pipeline.storage.photos import DEGRADED, EXACT, SIDES, SMALL, make_copies
from pipeline.vision.decode import BadPhoto

PHOTOS_A_CHUNK = 20
MOST_BY_EYE = 5000  # of a pool that has no model, and so no queue
COMMAND_SECONDS = 15

Wanted = tuple[str, list[str]]  # a photo's hash, and the sizes of its copies


def copy_soon(study: Study, *, has_changed: bool = False) -> None:
    """If what it shows `has_changed`, a job that has made its plan already will not do."""
    if study.imported or study.simulated or study.kind not in KINDS:
        return
    jobs = Copying.objects.filter(study=study)
    jobs.exclude(status__in=Job.ACTIVE).delete()
    among = jobs.filter(status=Job.Status.WAITING) if has_changed else jobs
    queue.launch_once(Copying(study=study), among)


def copy_for_running_studies() -> None:
    """As the site starts, since a backup has no copies, and an upgrade may outdate them."""
    for study in Study.objects.filter(status__in=[Study.Status.OPEN, Study.Status.PAUSED]):
        copy_soon(study)


def copy_now(study: Study, report: Report) -> bool:
    """For a command, which may have no workers. False if it leaves some to the job."""
    deadline, photos = time.monotonic() + COMMAND_SECONDS, wanted(study)

    def copy_in_time(photo: Wanted) -> bool:
        if in_time := time.monotonic() < deadline:
            copy(photo)
        return in_time

    threads = ThreadPoolExecutor(core_count())
    try:
        for done, in_time in enumerate(threads.map(copy_in_time, photos), 1):
            if not in_time:
                return False
            report(done, len(photos))
    finally:
        threads.shutdown(cancel_futures=True)
    Copying.objects.filter(study=study, status=Job.Status.WAITING).delete()
    return True


def wanted(study: Study) -> list[Wanted]:
    """In the order in which raters will meet them."""
    kind, sizes = kind_of(study), defaultdict[str, list[str]](list)
    for sha256 in study.examples.values_list("image__sha256", flat=True):
        sizes[sha256] += SIDES
    if kind.exact_images and study.practice:
        for picture in practice.lesson(study, "", for_practice=True).pictures:
            # The small copy is how an attempt finds out whether the picture can be sent.
            sizes[picture.sha256] += [EXACT, SMALL] if picture.good else [DEGRADED]
    for sha256, role in upcoming(study):
        exact = DEGRADED if role == Item.Role.DEGRADED else EXACT
        sizes[sha256] += [exact] if kind.exact_images else SIDES
    return list(sizes.items())


def upcoming(study: Study) -> Iterator[tuple[str, str]]:
    """The hash and role of every item or, of whole pools, of those about to be dealt."""
    if not takes_pools(study):
        yield from shown(study.items)
        return
    yield from shown(Item.objects.filter(label__study=study, known__isnull=False))
    for pool in study.pools.filter(prepared=True).only("features", "queue"):
        if not pool.features:
            yield from shown(Item.objects.filter(category=pool.pk))[:MOST_BY_EYE]
        for ids in batched(pool.queue, 50):
            yield from shown(Item.objects.filter(pk__in=ids))


def shown(items: QuerySet[Item]) -> QuerySet[Item, tuple[str, str]]:
    return items.filter(withdrawn=False, image__fault="").values_list("image__sha256", "role")


def copy(photo: Wanted) -> None:
    """A photo that cannot be shown is recorded as not seen when a rater asks for it."""
    with suppress(BadPhoto, FileNotFoundError):
        make_copies(*photo)


def plan(job: Copying) -> Iterator[list[Wanted]]:
    return batched(wanted(job.study), PHOTOS_A_CHUNK)


def work(claim: Claim[Copying]) -> None:
    for done, photo in enumerate(claim.items):
        claim.report(done, len(claim.items))
        copy(photo)


def leave_out(job: Copying, photo: Any) -> None:
    """One that crashes its worker must not hold up the others."""


STAGES = [Stage("Making display copies", work, plan, leave_out)]
register(Copying, lambda job: STAGES)
