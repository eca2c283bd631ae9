"""Moving photos, and merging categories. Each is one transaction, so it is never half done."""

from django.db import connection
from django.db.models import F, Max, QuerySet

from evaluation.models import Declined, StudyCategory
from iconic_site.models import Move
from pipeline.boxes.moving import carry_boxes
from pipeline.categories.kept_out import Reason, record_of
from pipeline.categories.leaving import restart_stopped_runs, take_out_of_runs
from pipeline.errors import UserError
from pipeline.imports.repeats import candidates, repeats_and_copies
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Category, Cluster, Import, KeptOut, Layout, Photo
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import batched
from pipeline.wording import counted

IDS_A_QUERY = 900
PHOTO_GONE = "Photos were moved to another category after this run, so its lists may have gaps."


def move(claim: Claim[Move]) -> None:
    job = claim.job
    categories = Category.objects.in_bulk([job.source_id, job.target_id])
    if len(categories) < 2:
        raise UserError("One of its categories has been deleted or merged since; start again.")
    source, target = categories[job.source_id], categories[job.target_id]
    photos = source.photos.all() if job.whole else source.photos.filter(pk__in=job.photo_ids)
    newcomers = candidates(photos.filter(pooled=True))
    repeats, copies = repeats_and_copies(candidates(target.pool()), newcomers)
    with claim.finishing():
        if job.whole:
            carry_boxes(source, target)
        else:
            carry_boxes(source, target, [each.image for each in newcomers])
            _leave(source, photos)
        for batch in batched(copies, IDS_A_QUERY):
            Photo.objects.filter(pk__in=batch).update(pooled=False)
        _join(target, photos)
        if job.whole:
            _hand_over(source, target)
        else:
            source.recount()
        target.recount()
        target.outdate_runs()
        restart_stopped_runs()
        had = len(repeats) + len(copies)
        job.outcome = f"“{target}” gained {counted(len(newcomers) - had, 'photo')}"
        job.outcome += f"; it had the other {had:,} already." if had else "."
        job.save(update_fields=["outcome"])


def _leave(source: Category, photos: QuerySet[Photo]) -> None:
    KeptOut.objects.bulk_create(
        record_of(photo.image, photo.source, photo.url, Reason.MOVED, source.pk)
        for photo in photos.select_related("image")
    )
    take_out_of_runs(list(photos.values_list("pk", flat=True)), PHOTO_GONE)


def _join(target: Category, photos: QuerySet[Photo]) -> None:
    """They follow the target's own photos. Of two with one file, the one in a pool stays."""
    target.kept_out.filter(sha256__in=photos.filter(pooled=True).values("image__sha256")).delete()
    _replace(target.photos.filter(pooled=False), by=photos.filter(pooled=True))
    _replace(photos, by=target.photos.all())
    last = target.photos.aggregate(last=Max("position"))["last"] or 0
    photos.update(category=target, position=F("position") + last + 1)


def _replace(photos: QuerySet[Photo], by: QuerySet[Photo]) -> None:
    """Delete those that have the same file as one of `by`, which inherits runs and credit."""
    twins = dict(by.values_list("image", "pk"))
    pairs = [
        (twins[image], pk) for image, pk in photos.values_list("image", "pk") if image in twins
    ]
    with connection.cursor() as cursor:
        for model in (Layout, Cluster):
            table = model._meta.db_table
            cursor.executemany(f"UPDATE {table} SET photo_id = %s WHERE photo_id = %s", pairs)
    credited = photos.exclude(author="", licence="").values("image", *CREDIT_COLUMNS)
    uncredited = dict(by.filter(author="", licence="").values_list("image", "pk"))
    for credit in map(dict, credited):
        if twin := uncredited.get(credit.pop("image")):
            Photo.objects.filter(pk=twin).update(**credit)
    for batch in batched([pk for _, pk in pairs], IDS_A_QUERY):
        Photo.objects.filter(pk__in=batch).only("pk").delete()


def _hand_over(source: Category, target: Category) -> None:
    """Whatever knew the merged category knows the target from now on."""
    source.runs.update(category=target)
    source.kept_out.exclude(sha256__in=target.pool().values("image__sha256")).update(
        category=target
    )
    if Declined.objects.filter(category=source).exists():
        Declined.objects.get_or_create(category=target)
    StudyCategory.objects.filter(source=source).update(source=target)
    for pk, ids in Import.objects.values_list("pk", "category_ids"):
        if source.pk in ids.values():
            merged = {name: target.pk if old == source.pk else old for name, old in ids.items()}
            Import.objects.filter(pk=pk).update(category_ids=merged)
    target.description = target.description or source.description
    target.group = target.group or source.group
    target.save(update_fields=["description", "group"])
    source.delete()


register(Move, lambda job: [Stage("Moving photos", move)])
