"""Finding the photo that a command line names."""

from collections.abc import Collection, Sequence

from django.db.models import Q

from evaluation.models import Item
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.models import Image, KeptOut, Layout, Photo
from pipeline.names import name_key
from pipeline.wording import listed

NAMED_HELP = "a photo's source, page or URL"


def find_photo(name: str, category: str | None) -> Photo:
    photos = _photos_called(name)
    if category:
        wanted = find_categories([category])[0]
        photos = [photo for photo in photos if photo.category == wanted]
    if not photos and _items_called(name):
        raise UserError(f"Only studies have “{name}” now; deleting it takes --everywhere.")
    _require_one(name, {photo.pk for photo in photos}, photos)
    return photos[0]


def find_picture(name: str, category: str | None) -> Photo | Image | KeptOut:
    """Likewise among studies' photos too, and those that are kept out."""
    found: list[Photo | Item] = [*_photos_called(name), *_items_called(name)]
    if category:
        found = [each for each in found if name_key(each.category.name) == name_key(category)]
    if not found and (record := _kept_out_called(name, category)):
        return record
    _require_one(name, {each.image_id for each in found}, found)
    first = found[0]
    return first if isinstance(first, Photo) else Image.objects.get(items=first)


def _photos_called(name: str) -> list[Photo]:
    uploaded_as = Layout.objects.filter(run__is_uploaded=True, name=name).values("photo")
    called = Q(source=name) | Q(page=name) | Q(url=name) | Q(pk__in=uploaded_as)
    return list(Photo.objects.filter(called).select_related("category")) if name else []


def _items_called(name: str) -> list[Item]:
    items = Item.objects.filter(Q(name=name) | Q(page=name) | Q(url=name)).exclude(image=None)
    return list(items.select_related("category")) if name else []


def _kept_out_called(name: str, category: str | None) -> KeptOut | None:
    records = (
        KeptOut.objects.filter(Q(source=name) | Q(url=name)) if name else KeptOut.objects.none()
    )
    if category:
        records = records.filter(category=find_categories([category])[0])
    if len(set(records.values_list("sha256"))) > 1:
        raise UserError(f"Several photos called “{name}” are kept out; erase one under “Kept out”.")
    return records.first()


def _require_one(name: str, ids: Collection[object], found: Sequence[Photo | Item]) -> None:
    if not ids:
        raise UserError(f"There is no photo “{name}”; `iconic export photos` lists their sources.")
    if len(ids) > 1:
        places = listed(sorted({each.category.name for each in found}))
        raise UserError(
            f"Several photos are called “{name}” (in {places}); "
            "choose one with --category, or on its page."
        )
