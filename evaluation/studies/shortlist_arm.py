"""The editors' shortlists as an arm. Each stands in for a run, and is never saved as one."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef

from pipeline.errors import UserError
from pipeline.models import Category, Decision, Photo, Run
from pipeline.models.shortlists import SHORTLIST
from pipeline.names import Spellings
from pipeline.shortlists.drawing import Shortlist, shortlists_of


def is_shortlist(run: Run) -> bool:
    return run.pk is None


def shortlist_arm(other_labels: Iterable[str]) -> dict[str, dict[int, Run]]:
    """By label and category id, and still without photos. An upload of that name keeps it."""
    label = f"{SHORTLIST} (built in)" if Spellings(other_labels).find(SHORTLIST) else SHORTLIST
    has_run = Exists(Run.objects.current().with_picks().filter(category=OuterRef("pk")))
    has_kept = Exists(Decision.objects.filter(photo__category=OuterRef("pk"), vetoed=None))
    ids = Category.objects.filter(has_run | has_kept).values_list("pk", flat=True)
    return {label: {pk: Run(category_id=pk, method=label) for pk in ids}} if ids else {}


def shortlist_runs(label: str, categories: Sequence[Category]) -> list[Run]:
    """The shortlists as they are now."""
    return [_as_run(label, shortlist) for shortlist in shortlists_of(categories)]


def photos_in(run: Run) -> list[Photo]:
    photos = Photo.objects.in_bulk(run.inputs["photos"])
    return [photos[pk] for pk in run.inputs["photos"] if pk in photos]


def _as_run(label: str, shortlist: Shortlist) -> Run:
    if not shortlist.photos:
        raise UserError(
            f"The shortlist of “{shortlist.category}” is empty. Keep some photos, or leave it out."
        )
    choosers = [shortlist.best.run.method] if shortlist.best.run else []
    if shortlist.kept or shortlist.vetoes:
        choosers.append("an editor")
    photos = [photo.pk for photo in shortlist.photos]
    version = " and ".join(choosers)
    best = shortlist.best.run
    inputs = {**(best.inputs if best and best.words else {}), "photos": photos}
    return Run(category=shortlist.category, method=label, version=version, inputs=inputs)
