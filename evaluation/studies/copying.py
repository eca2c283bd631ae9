"""Making a study's display copies before its raters ask for them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

from django.db.models import F, QuerySet

from evaluation.crowd import practice
from evaluation.crowd.offers import CANDIDATES
from evaluation.kinds import KINDS, kind_of
from evaluation.models import Copying, Item, Study
from evaluation.models.pools import takes_pools
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.jobs.supervisor import core_count
from pipeline.models import Job
from pipeline.reporting import Report
from pipeline.storage.bulk import batched
from pipeline.storage.copies import make_copies
from pipeline.storage.photos import DEGRADED, EXACT, SIDES, SMALL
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
    """For a command, which may have no workers. False if it leaves some to the job.

    It makes all that a first rater could be dealt, and others while there is time.
    """
    deadline = time.monotonic() + COMMAND_SECONDS
    photos, due = wanted(study), len(wanted(study, only_first=True))
    threads = ThreadPoolExecutor(core_count())
    try:
        for done, _ in enumerate(threads.map(copy, photos), 1):
            is_late = time.monotonic() > deadline
            if is_late and due <= done < len(photos):
                return False
            report(done, due if is_late else len(photos))
    finally:
        threads.shutdown(cancel_futures=True)
    Copying.objects.filter(study=study, status=Job.Status.WAITING).delete()
    return True


def wanted(study: Study, *, only_first: bool = False) -> list[Wanted]:
    """In the order in which raters will meet them; perhaps only those of a first page."""
    kind, sizes = kind_of(study), defaultdict[str, set[str]](set)
    for sha256 in study.examples.values_list("image__sha256", flat=True):
        sizes[sha256].update(SIDES)
    if kind.exact_images and study.practice:
        for picture in practice.lesson(study, "", for_practice=True).pictures:
            # The small copy is how an attempt finds out whether the picture can be sent.
            sizes[picture.sha256].update([EXACT, SMALL] if picture.good else [DEGRADED])
    for sha256, role in upcoming(study, only_first):
        exact = DEGRADED if role == Item.Role.DEGRADED else EXACT
        sizes[sha256].update([exact] if kind.exact_images else SIDES)
    return [(sha256, sorted(each)) for sha256, each in sizes.items()]


def upcoming(study: Study, only_first: bool) -> Iterator[tuple[str, str]]:
    """The hash and role of every item or, of whole pools, of those about to be dealt."""
    if takes_pools(study):
        yield from () if only_first else upcoming_in_pools(study)
        return
    rows = showable(study.items).order_by("label__turn", "pk")  # a clean-up deals them by turn
    items = {row[0]: row[1:] for row in rows.values_list("pk", "image__sha256", "role")}
    order = on_pages(study, CANDIDATES) if only_first else chain(on_pages(study), items)
    yield from (items[pk] for pk in order if pk in items)


def on_pages(study: Study, most: int | None = None) -> Iterator[int]:
    """The items of the checks and of the next tasks, with their references."""
    if (kind := kind_of(study)).on_demand:
        yield from task.items if (task := kind.make_task(study, None)) else ()
        return
    references = dict(study.items.filter(role=Item.Role.REFERENCE).values_list("category", "pk"))
    tasks = study.tasks.values_list("items", "category")
    with_room = tasks.filter(taken__lt=F("quota")).order_by("taken", "pk")
    checks = tasks.filter(is_check=True) if study.check_pages else ()
    for items, category in chain(checks, with_room[:most]):
        yield from items
        if category in references:
            yield references[category]


def upcoming_in_pools(study: Study) -> Iterator[tuple[str, str]]:
    yield from shown(Item.objects.filter(label__study=study, known__isnull=False))
    for pool in study.pools.filter(prepared=True).only("features", "queue"):
        if not pool.features:
            yield from shown(Item.objects.filter(category=pool.pk))[:MOST_BY_EYE]
        for ids in batched(pool.queue, 50):
            yield from shown(Item.objects.filter(pk__in=ids))


def showable(items: QuerySet[Item]) -> QuerySet[Item]:
    return items.filter(withdrawn=False, image__fault="")


def shown(items: QuerySet[Item]) -> QuerySet[Item, tuple[str, str]]:
    return showable(items).values_list("image__sha256", "role")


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
