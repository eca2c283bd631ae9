"""The pools that a search covers: one category's or, given None, all."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from pipeline.errors import UserError
from pipeline.models import Category, Image, Measurement, Photo
from pipeline.storage.bulk import IDS_A_QUERY, batched


def is_sample(category: Category | None) -> bool:
    """“All” means the drawn sample only while users have no photos of their own."""
    if category:
        return category.is_sample
    return not Category.objects.filter(is_sample=False, pool_size__gt=0).exists()


def photos_in(category: Category | None) -> QuerySet[Photo]:
    pooled = Photo.objects.filter(pooled=True)
    if category:
        return pooled.filter(category=category)
    return pooled.filter(category__is_sample=is_sample(None))


def images_in(category: Category | None) -> QuerySet[Image]:
    """Each once, however many pools it is in, and without those that cannot be read."""
    return Image.objects.filter(pk__in=photos_in(category).values("image"), fault="")


def count_without(key: str, category: Category | None) -> int:
    has_it = Exists(Measurement.objects.filter(image=OuterRef("pk"), key=key))
    return images_in(category).filter(~has_it).count()


def photos_of(image_ids: Sequence[int], category: Category | None) -> dict[int, Photo]:
    """A photo for each image, in the order given: its first with credit, or else its first."""
    chosen: dict[int, Photo] = {}
    for batch in batched(image_ids, IDS_A_QUERY):
        photos = photos_in(category).filter(image__in=batch)
        photos = photos.select_related("image", "category", "decision")
        for photo in sorted(photos, key=lambda photo: (not any(photo.credit.values()), photo.pk)):
            chosen.setdefault(photo.image_id, photo)
    return {pk: chosen[pk] for pk in image_ids if pk in chosen}


def require_photos(category: Category | None) -> None:
    if not photos_in(category).exists():
        holder = f"“{category}” has" if category else "There are"
        raise UserError(f"{holder} no photos to search; add some first.")


def category_with_id(pk: int | None) -> Category | None:
    """For a job, whose category may have gone while it waited."""
    try:
        return Category.objects.get(pk=pk) if pk else None
    except Category.DoesNotExist:
        raise UserError("Its category has been deleted or merged since; search again.") from None
