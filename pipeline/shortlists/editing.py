"""An editor's decisions. Each names its photo, so making it twice is the same as making it once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.models import Category, Decision, Photo
from pipeline.models.shortlists import LONGEST_SHORTLIST
from pipeline.shortlists.drawing import Shortlist, shortlist_of
from pipeline.wording import counted

GONE = "That photo has been deleted or moved meanwhile; nothing was changed."


def keep(photo: Photo) -> None:
    """One that is not shown takes the place of the last suggestion, or else a new place."""
    with _editing(photo) as (shortlist, photos):
        if photo.image.fault:
            raise UserError(f"“{photo}” cannot be kept. {photo.image.fault}")
        if photo not in photos:
            _insert(shortlist, photos, photo, len(photos))
        _keep(photo)


def release(photo: Photo) -> None:
    """Stop keeping a photo. It stays only if the run suggests it."""
    Decision.objects.filter(photo=photo, vetoed=None).delete()


def move(photo: Photo, place: int) -> None:
    """Keep a photo that is shown, at this place from 0."""
    with _editing(photo) as (_, photos):
        if photo not in photos:
            raise UserError(f"“{photo}” has left the shortlist meanwhile; nothing was changed.")
        place = min(max(place, 0), len(photos) - 1)
        if place != photos.index(photo):
            photos.remove(photo)
            photos.insert(place, photo)
            _keep(photo)


def veto(photo: Photo) -> None:
    with _editing(photo) as (shortlist, photos):
        if any(decision.photo == photo for decision in shortlist.vetoes):
            return
        place = photos.index(photo) if photo in photos else len(photos)
        del photos[place : place + 1]
        vetoed = {"place": place, "vetoed": timezone.now()}
        Decision.objects.update_or_create(photo=photo, defaults=vetoed)


def take_back_veto(photo: Photo) -> None:
    with _editing(photo) as (shortlist, photos):
        for decision in (one for one in shortlist.vetoes if one.photo == photo):
            if decision.is_kept:
                _insert(shortlist, photos, photo, decision.place)
                _keep(photo)
            else:
                if len(shortlist.kept) < shortlist.size:
                    _insert(shortlist, photos, photo, decision.place)
                decision.delete()


@transaction.atomic
def resize(category: Category, size: int) -> None:
    if not 1 <= size <= LONGEST_SHORTLIST:
        raise UserError(f"A shortlist holds 1 to {LONGEST_SHORTLIST} photos.")
    if size < (kept := len(_locked(category.pk).kept)):
        raise UserError(f"{counted(kept, 'photo')} are kept; stop keeping some of them first.")
    Category.objects.filter(pk=category.pk).update(shortlist_size=size)


@contextmanager
def _editing(photo: Photo) -> Iterator[tuple[Shortlist, list[Photo]]]:
    """Give the shortlist, and its photos to rearrange. The kept ones then store their places."""
    with transaction.atomic():
        shortlist = _locked(photo.category_id)
        if not shortlist.category.photos.filter(pk=photo.pk).exists():
            raise UserError(GONE)
        photos = shortlist.photos
        yield shortlist, photos
        places = {one.pk: place for place, one in enumerate(photos)}
        kept = list(Decision.objects.filter(photo__in=places, vetoed=None))
        for decision in kept:
            decision.place = places[decision.pk]
        Decision.objects.bulk_update(kept, ["place"])
        size = max(shortlist.size, len(kept))
        Category.objects.filter(pk=photo.category_id).update(shortlist_size=size)


def _locked(category_id: int) -> Shortlist:
    if not (category := Category.objects.select_for_update().filter(pk=category_id).first()):
        raise UserError("That category has been deleted or merged meanwhile; nothing was changed.")
    return shortlist_of(category)


def _insert(shortlist: Shortlist, photos: list[Photo], photo: Photo, place: int) -> None:
    if len(shortlist.kept) >= LONGEST_SHORTLIST:
        raise UserError(f"A shortlist holds up to {LONGEST_SHORTLIST} photos; veto one first.")
    if shortlist.suggested and not shortlist.room:
        photos.remove(shortlist.suggested[-1])
    photos.insert(place, photo)


def _keep(photo: Photo) -> None:
    kept = {"is_kept": True, "vetoed": None, "place": 0}  # `_editing` sets its place
    Decision.objects.update_or_create(photo=photo, defaults=kept)
