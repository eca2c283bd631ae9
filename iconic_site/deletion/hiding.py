"""Taking a category out of view at once, however large it is. Its rows and files go later."""

import secrets

from evaluation.models import (
    Copying,
    Declined,
    Download,
    FileFreeing,
    Learning,
    MaterialUpload,
    Polling,
    Rehearsal,
    StudyCategory,
    VoteImport,
)
from iconic_site.deletion.boxes import boxes_lost_with
from iconic_site.models import Deletion
from pipeline.categories.leaving import restart_unfinished_runs
from pipeline.categories.naming import lock_names
from pipeline.imports.categories import may_be_adding_to, stop_adding_to
from pipeline.jobs import queue
from pipeline.models import Category, Import, Job, Looking, Run
from pipeline.names import name_key

# These copy nothing from a category, so it can go from under them. Any other job ends first.
OF_STUDIES = (Copying, Download, Learning, MaterialUpload, Polling, Rehearsal, VoteImport)
UNAFFECTED = (Deletion, FileFreeing, Import, Looking, Run, *OF_STUDIES)


def can_hide_now(category: Category) -> bool:
    active = Job.objects.filter(status__in=Job.ACTIVE)
    affected = active.exclude(kind__in=[job._meta.label_lower for job in UNAFFECTED], alone=False)
    return not (affected.exists() or may_be_adding_to(category.pk))


def is_out_of_view(deletion: Deletion) -> bool:
    """Whether it is of a category that has been hidden, which nothing can undo."""
    is_of_category = deletion.target == Deletion.Target.CATEGORY
    return is_of_category and not Category.objects.filter(pk=deletion.target_id).exists()


def stop_runs(category: Category) -> None:
    queue.cancel_all(category.runs.filter(status__in=Job.ACTIVE).values_list("pk", flat=True))


def hide(pk: int, deletion: Deletion) -> None:
    """In a transaction. It does all that anyone could notice, even by adding the photos again."""
    lock_names()
    if not (category := Category.objects.filter(pk=pk).first()):
        return
    stop_runs(category)
    stop_adding_to(pk, launched_before=deletion)
    boxes_lost_with(category.photos.all()).only("pk").delete()
    category.boxes.update(category=None)
    category.kept_out.update(category=None, waits_for=name_key(category.name))
    StudyCategory.objects.filter(source=pk).update(source=None, last_name=category.name)
    Declined.objects.filter(category=pk).delete()
    unused_name = f"{category.name[:160]} (deleted, {secrets.token_hex(8)})"
    Category.objects.filter(pk=pk).update(is_deleted=True, pool_size=0, name=unused_name)
    restart_unfinished_runs()
