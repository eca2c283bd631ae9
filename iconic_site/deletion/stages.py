"""The stages of a deletion. Each may be interrupted and done again."""

from django.db.models import Exists, OuterRef, QuerySet

from evaluation.studies.freeing import FREEING
from evaluation.studies.saving import discard_abandoned
from iconic_site.deletion.categories import LAYOUTS_AT_ONCE, delete_category
from iconic_site.deletion.photos import delete_photos, erase, erase_kept_out
from iconic_site.models import Deletion
from pipeline.categories.leaving import restart_unfinished_runs
from pipeline.jobs.giving_way import writing
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Decision, DeletedRun, Image, Job, KeptOut, Layout, Photo, Run
from pipeline.storage.bulk import IDS_A_QUERY, batched


def ids(rows: QuerySet) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def delete_records(claim: Claim[Deletion]) -> None:
    job, pk = claim.job, claim.job.target_id
    if job.target == Deletion.Target.CATEGORY:
        delete_category(claim)
    elif job.target == Deletion.Target.RUN:
        delete_run(claim, pk)
    elif job.target == Deletion.Target.IMAGE:
        erase(claim, Image.objects.filter(pk=pk).first())
    elif job.target == Deletion.Target.KEPT_OUT:
        erase_kept_out(claim, KeptOut.objects.filter(pk=pk).first())
    elif job.target == Deletion.Target.PHOTOS:
        delete_photos(claim, job.photo_ids)
    elif job.everywhere:
        erase(claim, Image.objects.filter(photos=pk).first())
    else:
        delete_photos(claim, [pk])
    discard_abandoned()  # or their photos would pass for being in use
    with claim.finishing():
        if job.target != Deletion.Target.CATEGORY:  # which did so as it was hidden
            restart_unfinished_runs()


def delete_run(claim: Claim[Deletion], pk: int) -> None:
    layouts = Layout.objects.filter(run=pk)
    elsewhere = Layout.objects.filter(photo=OuterRef("pk")).exclude(run=pk)
    kept = Decision.objects.filter(photo=OuterRef("pk"), vetoed=None)
    unwanted = Photo.objects.filter(~Exists(elsewhere), ~Exists(kept))
    uploaded = ids(unwanted.filter(layouts__run=pk, pooled=False))
    with claim.holding():
        # From now on no export or new study takes it for a finished run.
        Job.objects.filter(pk=pk).update(status=Job.Status.CANCELLED, error="It is being deleted.")
        layouts.exclude(cluster=None).update(cluster=None)
        for batch in batched(uploaded, IDS_A_QUERY):
            Photo.objects.filter(pk__in=batch).delete()
    for batch in batched(ids(layouts), LAYOUTS_AT_ONCE):
        with writing(claim):
            layouts.filter(pk__in=batch).delete()
    with claim.holding():
        run = Run.objects.filter(pk=pk)
        for seen in run.filter(is_uploaded=False).values("category_id", "method", "last_photo_id"):
            DeletedRun.objects.create(**seen)
        run.delete()


STAGES = (Stage("Deleting records", delete_records), FREEING)


register(Deletion, lambda job: STAGES, makes_room=True)
