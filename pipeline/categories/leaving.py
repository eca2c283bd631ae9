"""Photos that leave a category: their copies, their runs, and keeping them out."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Count, F, Q, QuerySet

from pipeline.categories.kept_out import Reason, record_of
from pipeline.errors import UserError
from pipeline.jobs.stages import begin_stage, lock
from pipeline.models import Category, Cluster, Image, KeptOut, Layout, Photo, Run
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


def leave(photos: QuerySet[Photo], reason: Reason, note: str) -> None:
    """Take photos out of their category's runs, and keep them out of its later imports."""
    KeptOut.objects.bulk_create(
        record_of(photo.image, photo.source, photo.url, reason, photo.category_id)
        for photo in photos.select_related("image")
    )
    take_out_of_runs(list(photos.values_list("pk", flat=True)), note)


def with_copies(category: Category, photos: QuerySet[Photo]) -> QuerySet[Photo]:
    """With those set aside as their copies, which the next import would put in their place."""
    set_aside = category.photos.filter(pooled=False, layouts=None)
    images, among = (
        Image.objects.filter(pk__in=each.values("image")) for each in (photos, set_aside)
    )
    copies = set_aside.filter(image__in=copies_of(images, among))
    ids = [pk for each in (photos, copies) for pk in each.values_list("pk", flat=True)]
    return Photo.objects.filter(pk__in=ids)


def copies_of(images: Iterable[Image], among: QuerySet[Image]) -> list[Image]:
    """Their resized or recompressed copies."""
    others = among.filter(fault="").exclude(fingerprint=b"")
    rows: list[Any] = list(others.values_list("pk", "fingerprint", "width", "height"))
    lookalikes = Lookalikes([Fingerprint(*row[1:]) for row in rows])
    copies = []
    for image in images:
        if image.fingerprint and not image.fault:
            picture = Fingerprint(bytes(image.fingerprint), image.width, image.height)
            near = {rows[index][0] for index in lookalikes.near(picture, NEAR)} - {image.pk}
            copies += [
                one for one in Image.objects.filter(pk__in=near) if _same_picture(image, one)
            ]
    return copies


def _same_picture(first: Image, second: Image) -> bool:
    try:
        return same_picture(read_original(first.sha256), read_original(second.sha256))
    except (FileNotFoundError, BadPhoto):  # a lost file must not stand in a deletion's way
        return False


def restart_unfinished_runs() -> None:
    """In a transaction. What an unfinished run has planned or worked out may name what is gone."""
    for run in Run.objects.filter(Q(chunks__stage__gt=0) | Q(chunks__size__gt=0)).distinct():
        lock(run.pk)
        if run.chunks.all().delete()[0]:  # or it has just ended
            begin_stage(run, 0)


def chosen_in_pool(category: Category, photo_ids: Collection[int]) -> list[int]:
    if ids := sorted(category.pool().filter(pk__in=photo_ids).values_list("pk", flat=True)):
        return ids
    raise UserError(f"Choose at least one photo of the pool of “{category}”.")
