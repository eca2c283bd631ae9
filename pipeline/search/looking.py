"""The job that looks at photos so that they can be searched."""

from typing import Any

from django.db.models import Q

from pipeline.cache import measuring
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import glancing
from pipeline.methods.named import looks
from pipeline.models import Category, Job, Looking, Photo
from pipeline.models.searches import SearchJob
from pipeline.search.pools import category_with_id, images_in, require_photos


def launch_looking(category: Category | None, page: str = "", glance_only: bool = False) -> Looking:
    """Prepare for searches by words. `page` is where people follow the job."""
    require_photos(category)
    return _launch(Looking(page=page, glance_only=glance_only), category)


def launch_glancing(category: Category | None, photo: Photo, page: str = "") -> Looking:
    """Prepare only for finding those like this photo."""
    covered = images_in(category).filter(pk=photo.image_id).exists()
    job = Looking(glance_only=True, image_id=None if covered else photo.image_id, page=page)
    return _launch(job, category)


def _launch(job: Looking, category: Category | None) -> Looking:
    job.category_id, job.version = category.pk if category else None, deep.model_version()
    job.title = f"Looking at the photos of “{category}”" if category else "Looking at all photos"
    same = ("category_id", "version", "glance_only", "image_id")
    return queue.launch_once(job, Looking.objects.all(), same)


def unfinished_looking(category: Category | None, glance_only: bool = False) -> Looking | None:
    """A job under way that covers these pools, or else the latest that did, if it was halted."""
    pk = category.pk if category else None
    jobs = Looking.objects.filter(Q(category_id=None) | Q(category_id=pk))
    jobs = (jobs if glance_only else jobs.filter(glance_only=False)).order_by("pk")
    job = jobs.filter(status__in=Job.ACTIVE).first() or jobs.last()
    return job if job and job.status != Job.Status.DONE else None


def fetch_for_looks(claim: Claim[Any]) -> None:
    deep.fetch_weights(claim)
    looks.fetch_weights(claim)


def images(job: SearchJob) -> list[int]:
    pooled = images_in(category_with_id(job.category_id)).order_by("pk")
    outsider = [job.image_id] if isinstance(job, Looking) and job.image_id else []
    return [*outsider, *pooled.values_list("pk", flat=True)]


def warm_up(glance_only: bool) -> None:
    deep.warm_up()
    if not glance_only:
        looks.warm_up()


GLANCING: Stage[Any] = glancing(lambda job: job.version, images)
GLANCE_STAGES: list[Stage[Any]] = [Stage("Weights (MB)", deep.fetch_weights), GLANCING]
LOOK_STAGES: list[Stage[Any]] = [
    Stage("Weights (MB)", fetch_for_looks),
    GLANCING,
    measuring("Look", lambda job: looks.LOOK, images, looks.LOOKS_A_CHUNK),
]
register(
    Looking,
    lambda job: GLANCE_STAGES if job.glance_only else LOOK_STAGES,
    lambda job: warm_up(job.glance_only),
)
