"""Finding the photo that a box names."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from pipeline.models import Photo
from pipeline.names import path_key
from pipeline.tables.boxes import ListedBox, Size

PathParts = tuple[str, ...]


class KnownPhoto(NamedTuple):
    source: str
    path: PathParts
    category: str  # its `path_key`, since a folder may stand for it
    category_id: int
    image_id: int
    size: Size


class PhotoIndex:
    def __init__(self) -> None:
        # Every photo, under each ending of its path: ("1.jpg",), ("horse", "1.jpg") and so on.
        self.by_ending: dict[PathParts, list[KnownPhoto]] = defaultdict(list)
        rows = Photo.objects.values_list(
            "source", "category__name", "category", "image", "image__width", "image__height"
        )
        category_key = cache(path_key)
        for source, name, category, image, width, height in rows.iterator():
            path = _parts(source)
            photo = KnownPhoto(
                source, path, category_key(name), category, image, Size(width, height)
            )
            for start in range(len(path)):
                self.by_ending[path[start:]].append(photo)

    @cached_property
    def by_uploaded_name(self) -> dict[str, list[KnownPhoto]]:
        found: dict[str, list[KnownPhoto]] = defaultdict(list)
        for ending, photos in self.by_ending.items():
            if len(ending) == 1:
                found[_as_uploaded(ending[0])] += photos
        return found

    def named_by(self, box: ListedBox) -> list[KnownPhoto]:
        """The photos of the one image that it names. Either path may have more leading folders."""
        path = _parts(box.file)
        for start in range(len(path)):
            ending = path[start:]
            fitting = [
                one for one in self.by_ending.get(ending, []) if not start or one.path == ending
            ]
            if found := _likeliest(fitting, box, path, path[:start]):
                return found
        if name := box.name_before_upload:
            fitting = self.by_uploaded_name.get(_as_uploaded(path_key(name)), [])
            return _likeliest(fitting, box, path, path[:-1])
        return []


def _parts(path: str) -> PathParts:
    return tuple(path_key(path).split("/"))


def _as_uploaded(name: str) -> str:
    """Label Studio keeps no folder, and stores “my dog (2).jpg” as “my_dog_2.jpg”."""
    return re.sub(r"[^-\w.]", "", name.replace(" ", "_"))


def _likeliest(
    found: list[KnownPhoto], box: ListedBox, path: PathParts, folders: PathParts
) -> list[KnownPhoto]:
    if box.category:
        category = path_key(box.category)
        found = [photo for photo in found if photo.category == category]
    if len(found) < 2:
        return found
    found = [photo for photo in found if photo.path == path] or found
    found = [photo for photo in found if photo.category in folders] or found
    if _are_different_images(found):
        found = [photo for photo in found if photo.source == box.file] or found
    if _are_different_images(found):
        raise box.error(
            f"several photos are called “{box.file[:100]}”; give its folder or its category"
        )
    return found


def _are_different_images(photos: list[KnownPhoto]) -> bool:
    return len({photo.image_id for photo in photos}) > 1
