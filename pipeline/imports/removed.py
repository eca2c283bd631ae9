"""Skipping removed photos, whose links lead to a picture that stands in for them."""

from pipeline.models import Arrival, Import
from pipeline.sources.web.placeholders import is_shared_placeholder
from pipeline.storage.photos import read_original

REMOVED = (
    "It seems to be removed: its link leads to a “photo unavailable” picture, or to one that "
    "other links share. If that is the photo, give the address that the link leads to."
)
# The reason of a stored arrival until it is pooled, by which later links find it.
RENAMED = "Its link leads to a picture with another name."


def skip_if_shared(job: Import, image_id: int) -> None:
    """Skip the import's links to a picture, once enough of them show it to be a placeholder."""
    landed = Arrival.objects.filter(image=image_id, reason__in=[RENAMED, REMOVED])
    unjudged = landed.filter(job=job, reason=RENAMED)
    if not landed.filter(reason=REMOVED).exists():
        links = landed.values("location").distinct().count()
        if links < 2:
            return
        data = read_original(landed.values_list("image__sha256", flat=True)[0])
        if not is_shared_placeholder(links, data):
            return
    unjudged.update(state=Arrival.State.SKIPPED, reason=REMOVED)
