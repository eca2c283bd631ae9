"""The job that renews what an earlier release worked out from pictures that now look different.

It works alone, so no run loses a measurement that it is using. Finished runs keep their picks.
"""

from collections.abc import Iterator
from contextlib import suppress

from pipeline.categories.leaving import restart_unfinished_runs
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Image, Measurement, Refresh
from pipeline.storage.bulk import batched
from pipeline.storage.photos import read_original
from pipeline.vision.decode import BadPhoto, open_file, within_memory
from pipeline.vision.decoding.depth import is_deep
from pipeline.vision.fingerprint import fingerprinted

IMAGES_A_CHUNK = 100


def _plan(job: Refresh) -> Iterator[list[int]]:
    images = Image.objects.exclude(format="JPEG").filter(fault="").order_by("pk")
    return batched(images.values_list("pk", flat=True), IMAGES_A_CHUNK)


def _work(claim: Claim[Refresh]) -> None:
    changed = {}
    for image in Image.objects.filter(pk__in=claim.items):
        with suppress(BadPhoto, FileNotFoundError), within_memory():
            if (fingerprint := _fingerprint_today(image)) != bytes(image.fingerprint):
                changed[image.pk] = fingerprint
    with claim.finishing():
        for pk, fingerprint in changed.items():
            Image.objects.filter(pk=pk).update(fingerprint=fingerprint)
        if Measurement.objects.filter(image__in=changed).delete()[0]:
            restart_unfinished_runs()


def _fingerprint_today(image: Image) -> bytes:
    data = read_original(image.sha256)
    file = open_file(data).file
    if file and not (file.has_transparency_data or is_deep(file)):
        return bytes(image.fingerprint)
    return fingerprinted(data, stored=True).picture.tobytes()


def _leave_as_it_is(job: Refresh, image_id: int) -> None:
    """An image that crashes its worker must not hold up the jobs that wait for this one."""


STAGES = [Stage("Looking at photos", _work, _plan, _leave_as_it_is)]
register(Refresh, lambda job: STAGES)
