"""Deleting photos from their category, and erasing a picture from the whole site."""

from evaluation.studies.withdraw import erase_from_studies
from iconic_site.models import Deletion
from pipeline.categories.kept_out import Reason, record_of
from pipeline.categories.leaving import copies_of, leave, take_out_of_runs, with_copies
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Category, Image, KeptOut, Photo

PHOTO_GONE = "This run's lists have a gap wherever a photo has since been deleted."


def delete_photos(claim: Claim[Deletion], ids: list[int]) -> None:
    """From wherever they are by now: an earlier job may have moved some."""
    for category in Category.objects.filter(photos__in=ids).distinct():
        photos = with_copies(category, category.photos.filter(pk__in=ids))
        with claim.holding():
            leave(photos, Reason.DELETED, PHOTO_GONE)
            photos.delete()
            category.recount()


def erase(claim: Claim[Deletion], image: Image | None) -> None:
    """The picture and its resized or recompressed copies leave every category and study."""
    if not image:
        return
    images = [image, *copies_of([image], Image.objects.all())]
    with claim.holding():
        for each in images:
            named = each.photos.first() or each.items.first()
            source, url = (str(named), named.url) if named else ("an example", "")
            KeptOut.objects.filter(sha256=each.sha256).delete()
            record_of(each, source, url, Reason.ERASED, None).save()
            erase_from_studies(each)
        Arrival.objects.filter(image__in=images).delete()
        photos = Photo.every.filter(image__in=images)
        categories = list(Category.objects.filter(pk__in=photos.values("category")))
        take_out_of_runs(list(photos.values_list("pk", flat=True)), PHOTO_GONE)
        photos.delete()
        for category in categories:
            category.recount()


def erase_kept_out(claim: Claim[Deletion], record: KeptOut | None) -> None:
    if not record:
        return
    erase(claim, Image.objects.filter(sha256=record.sha256).first())
    with claim.holding():  # for when its file has gone already
        KeptOut.objects.filter(pk=record.pk).update(
            reason=Reason.ERASED, category=None, waits_for=""
        )
