"""Deleting a photo from its category, and erasing a picture from the whole site."""

from django.db.models import QuerySet

from evaluation.studies.withdraw import erase_from_studies
from iconic_site.models import Deletion
from pipeline.categories.kept_out import Reason, record_of
from pipeline.categories.leaving import copies_of, take_out_of_runs
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Category, Image, KeptOut, Photo

PHOTO_GONE = "A photo was deleted after this run, so its lists have a gap."


def delete_photo(claim: Claim[Deletion], photo: Photo | None) -> None:
    """Its copies that were only set aside go too, or the next import would put one in its place."""
    if not photo:
        return
    set_aside = photo.category.photos.filter(pooled=False, layouts=None)
    copies = copies_of(photo.image, Image.objects.filter(pk__in=set_aside.values("image")))
    photos = [photo, *set_aside.filter(image__in=copies).select_related("image")]
    with claim.holding():
        for each in photos:
            record_of(each.image, each.source, each.url, Reason.DELETED, each.category_id).save()
        _remove(Photo.objects.filter(pk__in=[each.pk for each in photos]))


def erase(claim: Claim[Deletion], image: Image | None) -> None:
    """The picture and its resized or recompressed copies leave every category and study."""
    if not image:
        return
    images = [image, *copies_of(image, Image.objects.all())]
    with claim.holding():
        for each in images:
            named = each.photos.first() or each.items.first()
            source, url = (str(named), named.url) if named else ("an example", "")
            KeptOut.objects.filter(sha256=each.sha256).delete()
            record_of(each, source, url, Reason.ERASED, None).save()
            erase_from_studies(each)
        Arrival.objects.filter(image__in=images).delete()
        _remove(Photo.objects.filter(image__in=images))


def _remove(photos: QuerySet[Photo]) -> None:
    categories = list(Category.objects.filter(pk__in=photos.values("category")))
    take_out_of_runs(list(photos.values_list("pk", flat=True)), PHOTO_GONE)
    photos.delete()
    for category in categories:
        category.recount()
