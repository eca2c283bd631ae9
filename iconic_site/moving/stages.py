"""Moving photos, and merging categories. Each is one transaction, so it is never half done."""

from django.db import connection
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet

from evaluation.models import Declined, StudyCategory
from iconic_site.models import Move
from pipeline.boxes.moving import carry_boxes
from pipeline.categories.kept_out import Reason
from pipeline.categories.leaving import (
    leave,
    restart_unfinished_runs,
    with_copies,
)
from pipeline.categories.naming import lock_names
from pipeline.errors import UserError
from pipeline.imports.categories import retie
from pipeline.imports.repeats import candidates, twins_and_originals
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.methods import METHODS
from pipeline.models import Category, Cluster, Decision, Layout, Photo
from pipeline.shortlists.best_runs import best_runs, method_order
from pipeline.shortlists.moving import carry_decisions, inherit_decisions
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.wording import counted, listed

PHOTO_GONE = "Photos were moved to another category after this run, so its lists may have gaps."


def move(claim: Claim[Move]) -> None:
    job = claim.job
    categories = Category.objects.in_bulk([job.source_id, job.target_id])
    if len(categories) < 2:
        raise UserError("One of its categories has been deleted or merged since; start again.")
    source, target = categories[job.source_id], categories[job.target_id]
    photos = source.photos.all()
    if not job.whole:
        photos = with_copies(source, photos.filter(pk__in=job.photo_ids))
    # Photos that were chosen one by one may enter where they were deleted. A merge chooses none.
    deleted = target.kept_out.filter(reason=Reason.DELETED).values("sha256")
    barred = photos.filter(pooled=True, image__sha256__in=deleted) if job.whole else photos.none()
    newcomers = candidates(photos.filter(pooled=True).exclude(pk__in=barred))
    repeats, copies = twins_and_originals(candidates(target.pool()), newcomers)
    with claim.finishing():
        lock_names()  # first, as an upload does, or the two could deadlock
        had = len(repeats) + len(copies)
        said = [f"“{target}” gained {counted(len(newcomers) - had, 'photo')}."]
        if had:
            said.append(f"It had {had:,} already.")
        Decision.objects.filter(photo__in=barred).delete()
        if count := barred.update(pooled=False):
            said.append(f"It still keeps out {count:,} that an admin deleted from it.")
        if job.whole:
            carry_boxes(source, target)
        else:
            carry_boxes(source, target, [each.image for each in newcomers])
            leave(photos, Reason.MOVED, PHOTO_GONE)
            # A veto says only that the photo is wrong for the category that it now leaves.
            Decision.objects.filter(photo__in=photos).exclude(vetoed=None).delete()
        for batch in batched(copies, IDS_A_QUERY):
            Photo.objects.filter(pk__in=batch).update(pooled=False)
        said += carry_decisions(photos)
        inherit_decisions((original.pk, copy) for copy, original in copies.items())
        _join(target, photos)
        if job.whole:
            said += _hand_over_runs(source, target)
            _hand_over(source, target)
        else:
            source.recount()
        target.recount()
        target.outdate_runs()
        restart_unfinished_runs()
        Move.objects.filter(pk=job.pk).update(outcome=" ".join(said))


def _join(target: Category, photos: QuerySet[Photo]) -> None:
    """They follow the target's own photos. Of two with one file, the one in a pool stays."""
    target.kept_out.filter(sha256__in=photos.filter(pooled=True).values("image__sha256")).delete()
    _replace(target.photos.filter(pooled=False), by=photos.filter(pooled=True))
    _replace(photos, by=target.photos.all())
    last = target.photos.aggregate(last=Max("position"))["last"] or 0
    photos.update(category=target, position=F("position") + last + 1)


def _replace(photos: QuerySet[Photo], by: QuerySet[Photo]) -> None:
    """Delete those that have the same file as one of `by`, which inherits all they had."""
    twins = dict(by.values_list("image", "pk"))
    pairs = [
        (twins[image], pk) for image, pk in photos.values_list("image", "pk") if image in twins
    ]
    with connection.cursor() as cursor:
        for model in (Layout, Cluster):
            table = model._meta.db_table
            cursor.executemany(f"UPDATE {table} SET photo_id = %s WHERE photo_id = %s", pairs)
    inherit_decisions(pairs)
    credited = photos.exclude(author="", licence="").values("image", *CREDIT_COLUMNS)
    uncredited = dict(by.filter(author="", licence="").values_list("image", "pk"))
    for credit in map(dict, credited):
        if twin := uncredited.get(credit.pop("image")):
            Photo.objects.filter(pk=twin).update(**credit)
    for batch in batched([pk for _, pk in pairs], IDS_A_QUERY):
        Photo.objects.filter(pk__in=batch).only("pk").delete()


def _hand_over_runs(source: Category, target: Category) -> list[str]:
    """The target's own picks count: against those of the same method or upload, or a better one."""
    own = target.runs.done().filter(method=OuterRef("method"))
    rivalled = Q(Exists(own.filter(Q(is_uploaded=False) | Q(version=OuterRef("version")))))
    if best := best_runs([target])[target.pk].run:
        better = [name for name in METHODS if method_order(name) < method_order(best.method)]
        rivalled |= Q(method__in=better)
    rivals = source.runs.filter(rivalled, merged_from="")
    methods = sorted(set(rivals.done().with_picks().values_list("method", flat=True)))
    rivals.update(merged_from=source.name)
    note = f"These were picked for “{source}”, before it was merged into this category."
    for run in source.runs.done().with_picks().filter(is_uploaded=False):
        if not run.words:  # or else it says so itself, for as long as its words differ
            source.runs.filter(pk=run.pk).update(notes=[note, *run.notes])
    source.runs.update(category=target)
    if not methods:
        return []
    labels = listed([f"“{method} (from {source})”" for method in methods])
    return [f"Its own picks still count; a study can take the others as {labels}."]


def _hand_over(source: Category, target: Category) -> None:
    """Whatever knew the merged category knows the target from now on."""
    source.kept_out.filter(sha256__in=target.pool().values("image__sha256")).delete()
    source.kept_out.update(category=target)
    if Declined.objects.filter(category=source).exists():
        Declined.objects.get_or_create(category=target)
    StudyCategory.objects.filter(source=source).update(source=target)
    retie(source.pk, target.pk)
    target.description = target.description or source.description
    target.group = target.group or source.group
    target.save(update_fields=["description", "group"])
    source.delete()


register(Move, lambda job: [Stage("Moving photos", move)])
