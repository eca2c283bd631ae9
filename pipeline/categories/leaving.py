"""What a category's runs lose when photos leave it."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, F, QuerySet

from pipeline.jobs.stages import begin_stage
from pipeline.models import Cluster, Image, Job, Layout, Run
from pipeline.storage.photos import read_original
from pipeline.vision.decode import BadPhoto
from pipeline.vision.fingerprint import NEAR, Fingerprint, same_picture
from pipeline.vision.lookalikes import Lookalikes


def take_out_of_runs(photo_ids: Collection[int], note: str) -> None:
    """A cluster that loses its head keeps its other members."""
    layouts = Layout.objects.filter(photo__in=photo_ids)
    for pk, notes in Run.objects.filter(pk__in=layouts.values("run")).values_list("pk", "notes"):
        if note not in notes:
            Run.objects.filter(pk=pk).update(notes=[*notes, note])
    for cluster, lost in layouts.exclude(cluster=None).values_list("cluster").annotate(Count("pk")):
        Cluster.objects.filter(pk=cluster).update(size=F("size") - lost)
    Cluster.objects.filter(photo__in=photo_ids).update(photo=None)
    layouts.delete()


def copies_of(image: Image, among: QuerySet[Image]) -> list[Image]:
    """The resized or recompressed copies of an image."""
    if image.fault or not image.fingerprint:
        return []
    others = among.filter(fault="").exclude(pk=image.pk).exclude(fingerprint=b"")
    rows: list[Any] = list(others.values_list("pk", "fingerprint", "width", "height"))
    alike = Lookalikes([Fingerprint(*row[1:]) for row in rows]).near(
        Fingerprint(bytes(image.fingerprint), image.width, image.height), NEAR
    )
    candidates = Image.objects.filter(pk__in=[rows[index][0] for index in alike])
    return [other for other in candidates if _same_picture(image, other)]


def _same_picture(first: Image, second: Image) -> bool:
    try:
        return same_picture(read_original(first.sha256), read_original(second.sha256))
    except (FileNotFoundError, BadPhoto):  # a lost file must not stand in a deletion's way
        return False


def restart_stopped_runs() -> None:
    """What a stopped run has worked out so far may name photos or measurements that are gone."""
    for run in Run.objects.filter(status__in=Job.HALTED, chunks__stage__gt=0).distinct():
        run.chunks.all().delete()
        begin_stage(run, 0)
