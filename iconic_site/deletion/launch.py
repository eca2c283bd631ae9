"""Starting a deletion, and saying beforehand what it will do."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from evaluation.models import Study
from iconic_site.deletion.boxes import count_lost_boxes
from iconic_site.deletion.hiding import can_hide_now, hide, stop_runs
from iconic_site.models import Deletion
from pipeline.categories.leaving import chosen_in_pool
from pipeline.jobs import queue
from pipeline.models import Category, Image, Job, KeptOut, Photo, Run
from pipeline.storage.keeping import reaches_every_host
from pipeline.wording import counted

Doomed = Category | Run | Photo | Image | KeptOut

ERASING = (
    "The picture, its resized copies and its boxes leave every category and study, "
    "and are kept out of later imports. Votes on it are kept."
)


def title(doomed: Doomed) -> str:
    if isinstance(doomed, Run):
        return f"run {doomed.pk}, {doomed}"
    if isinstance(doomed, Photo):
        return f"the photo “{doomed}” of {doomed.category}"
    if isinstance(doomed, KeptOut):
        return f"the picture “{doomed}”"
    if isinstance(doomed, Image):
        return f"the picture “{doomed.items.first() or 'example'}”"
    return f"the category “{doomed}”"


def consequence(doomed: Doomed) -> str:
    if isinstance(doomed, Run):
        return "Its ranking and picks go. The pool stays, and studies keep what they copied."
    if isinstance(doomed, Image | KeptOut):
        return ERASING
    count = count_lost_boxes(doomed)
    boxes = f" So {'does' if count == 1 else 'do'} {counted(count, 'box', 'es')}." if count else ""
    if isinstance(doomed, Photo):
        return f"It goes from its category and its runs.{boxes} Later imports will leave it out."
    photos, runs = counted(doomed.photos.count(), "photo"), counted(doomed.runs.count(), "run")
    return f"Its {photos} and {runs} go.{boxes} Studies keep their votes and the photos they show."


def studies_showing(sha256: str) -> QuerySet[Study]:
    return Study.objects.filter(categories__items__image__sha256=sha256).distinct()


@transaction.atomic
def launch_deletion(doomed: Doomed, everywhere: bool = False) -> Deletion:
    """With `everywhere`, a photo's picture is also erased from other categories and studies."""
    wanted = {"target": doomed._meta.model_name, "target_id": doomed.pk, "everywhere": everywhere}
    if under_way := Deletion.objects.filter(status__in=Job.ACTIVE, **wanted).first():
        return under_way
    if isinstance(doomed, Run):
        queue.cancel(doomed)
    deletion = Deletion(title=title(doomed), alone=True, **wanted)
    if isinstance(doomed, Category) and can_hide_now(doomed):
        deletion.alone = not reaches_every_host()
        queue.launch(deletion)
        hide(doomed.pk, deletion)
        return deletion
    if isinstance(doomed, Category):
        stop_runs(doomed)
    queue.launch(deletion)
    return deletion


def launch_photos_deletion(category: Category, photo_ids: Collection[int]) -> Deletion:
    ids = chosen_in_pool(category, photo_ids)
    deletion = Deletion(
        target=Deletion.Target.PHOTOS,
        target_id=category.pk,
        photo_ids=ids,
        title=f"{counted(len(ids), 'photo')} of “{category}”",
        alone=True,
    )
    return queue.launch_once(deletion, Deletion.objects.all(), ["photo_ids"])
