"""One new category, from the matches of a search. The originals stay where they are."""

from typing import NamedTuple

from django.db import transaction

from pipeline.categories.kept_out import Gate
from pipeline.categories.naming import CategoryNames
from pipeline.imports.repeats import Candidate, repeats_and_copies
from pipeline.imports.rows import NewPhoto
from pipeline.models import Category, Photo
from pipeline.names import name_key
from pipeline.search.pools import photos_of
from pipeline.search.wanted import Wanted
from pipeline.search.words import doubt_about, find_words, likely_images, no_likely_match
from pipeline.storage.bulk import insert
from pipeline.wording import counted


class Outcome(NamedTuple):
    sentence: str
    category_id: int | None = None  # if one was made
    doubt: str = ""  # about the matches that it was made of


class Chosen(NamedTuple):
    photos: list[Photo]
    doubt: str


def name_refusal(names: CategoryNames, name: str, sample: bool) -> str:
    """The drawn sample yields its names to users' own photos."""
    holder = names.holder(name)
    is_taken = holder and (sample or not holder.is_sample)
    return f"There is a category “{holder}” already" if is_taken else ""


def choose_photos(wanted: Wanted, category: Category | None) -> Chosen:
    """In match order. Of resized or recompressed copies in several pools, the largest."""
    images, doubt = list(wanted.ticked), ""
    if wanted.most != 0:  # otherwise a person has judged every one
        found, judged = find_words(wanted.words, category), set(wanted.judged)
        images += [pk for pk in likely_images(found) if pk not in judged][: wanted.most]
        doubt = doubt_about(wanted.words, found)
    return Chosen(_without_copies(list(photos_of(images, category).values())), doubt)


def _without_copies(photos: list[Photo]) -> list[Photo]:
    if len({photo.category_id for photo in photos}) < 2:  # one pool holds no copies
        return photos
    _, copies = repeats_and_copies([], list(map(_candidate, photos)))
    return [photo for photo in photos if photo.pk not in copies]


def _candidate(photo: Photo) -> Candidate:
    image = photo.image
    picture = bytes(image.fingerprint), image.width, image.height
    return Candidate(image.pk, image.sha256, *picture, photo.source, photo.pk, photo.position)


@transaction.atomic
def make_category(wanted: Wanted, chosen: Chosen, sample: bool) -> Outcome:
    names, photos = CategoryNames(), chosen.photos
    if refusal := name_refusal(names, wanted.name, sample):
        return Outcome(f"{refusal}, which stays as it is.")
    if not photos:
        gone = "The photos that were chosen have been deleted or moved since."
        why = gone if wanted.ticked else no_likely_match(wanted.words)
        return Outcome(f"“{wanted.name}” was not made. {why}")
    # `named` reads the description, where the name alone may not say what was looked for.
    description = "" if name_key(wanted.name) == name_key(wanted.words) else wanted.words
    category = names.give(wanted.name, Category(is_sample=sample, description=description))
    admitted = _admitted(photos, Gate(category.pk))
    barred = f"{counted(len(photos) - len(admitted), 'match', 'es')} stayed out"
    barred += ", as listed under “Kept out” and by `iconic readmit`."
    if not admitted:
        transaction.set_rollback(True)
        return Outcome(f"“{wanted.name}” was not made. {barred}")
    rows = (
        NewPhoto(category.pk, photo.image_id, photo.source, position, True, **photo.credit)
        for position, photo in enumerate(admitted, 1)
    )
    insert(Photo, NewPhoto._fields, rows)
    category.recount()
    made = f"“{category}” has {counted(len(admitted), 'photo')}."
    sentence = made if len(admitted) == len(photos) else f"{made} {barred}"
    return Outcome(sentence, category.pk, chosen.doubt)


def _admitted(photos: list[Photo], gate: Gate) -> list[Photo]:
    return [
        photo
        for photo in photos
        if not gate.refusal(photo.image.sha256, _candidate(photo).picture, photo.source)
    ]
