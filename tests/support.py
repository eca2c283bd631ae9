"""Builders and drivers that tests share."""

import hashlib
import time
from functools import cache
from io import BytesIO

from PIL import Image as Pillow

from pipeline.jobs import execution
from pipeline.methods.base import Group, Selection, store_selection
from pipeline.models import Category, Image, Job, Photo, Run
from pipeline.sources.sample import draw_pool
from pipeline.storage.photos import save_original
from tests.drivers.site import ICONIC as ICONIC
from tests.drivers.site import Site as Site


@cache
def drawn(name, count):
    return list(draw_pool(name, count))


def make_category(name, count=30, scene=None):
    """A category of drawn photos, stored without an import. `scene` defaults to its name."""
    return category_of(name, drawn(scene or name, count))


def category_of(name, files):
    """A category of these JPEG files, each (its name, its bytes)."""
    category = Category.objects.create(name=name)
    for position, (source, data) in enumerate(files):
        sha256 = hashlib.sha256(data).hexdigest()
        save_original(sha256, data)
        width, height = Pillow.open(BytesIO(data)).size
        image, _ = Image.objects.get_or_create(
            sha256=sha256, width=width, height=height, size=len(data), format="JPEG"
        )
        Photo.objects.create(category=category, image=image, source=source, position=position)
    category.recount()
    return category


def make_run(category, method, photos, picks=None):
    """A finished run that ranks these photos and picks the first `picks` of them, or all."""
    run = Run.objects.create(category=category, method=method, status=Job.Status.DONE)
    run.last_photo_id = Photo.objects.latest("id").id
    run.save()
    ranking = [photo.id for photo in photos]
    store_selection(run, Selection(ranking, [Group(photo) for photo in ranking[:picks]]))
    run.refresh_from_db()
    return run


def write_photos(folder, categories=("tulip", "sailboat"), count=30):
    """A folder of drawn photos, with a sub-folder for each category."""
    for name in categories:
        (folder / name).mkdir(parents=True)
        for source, data in drawn(name, count):
            (folder / name / source).write_bytes(data)
    return folder


def work_off(*jobs, copies=False):
    """Do every ready chunk in this process, then refresh the given jobs.

    Without `copies`, display copies are left until they are asked for, which few tests do.
    """
    while chunk := execution.ready_chunks().select_related("job").first():
        if chunk.job.kind == "evaluation.copying" and not copies:
            chunk.job.specific().delete()
        else:
            execution.perform(chunk.pk, "test")
    for job in jobs:
        job.refresh_from_db()


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
