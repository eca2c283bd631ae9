"""From a file's bytes to a stored image."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from django.db import transaction
from PIL.Image import Image as Picture

from pipeline.categories.kept_out import Gate
from pipeline.errors import UserError
from pipeline.models import Image
from pipeline.sources.entries import check_size
from pipeline.storage import local
from pipeline.storage.bulk import insert
from pipeline.storage.photos import save_original
from pipeline.vision.decode import BadPhoto, Decoded
from pipeline.vision.fingerprint import Fingerprint, fingerprinted, fingerprinted_and_reduced


class NewImage(NamedTuple):
    sha256: str
    width: int
    height: int
    size: int
    format: str
    fingerprint: bytes
    fault: str = ""

    @property
    def picture(self) -> Fingerprint:
        return Fingerprint(self.fingerprint, self.width, self.height)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def examine(sha256: str, data: bytes) -> NewImage:
    """Describe a file, or raise BadPhoto if it is not a whole photo."""
    check_size(len(data))
    return _described(sha256, data, fingerprinted(data))


def _described(sha256: str, data: bytes, fingerprint: Decoded) -> NewImage:
    picture, width, height, format = fingerprint
    return NewImage(sha256, width, height, len(data), format, picture.tobytes())


def admit(sha256: str, data: bytes, gate: Gate) -> NewImage:
    """Likewise if the picture was erased, so that its file is never stored again."""
    return _let_through(examine(sha256, data), gate)


def admit_with_picture(sha256: str, data: bytes, gate: Gate) -> tuple[NewImage, Picture]:
    """Likewise, with the reduced picture that its fingerprint was made from."""
    check_size(len(data))
    fingerprint, reduced = fingerprinted_and_reduced(data)
    return _let_through(_described(sha256, data, fingerprint), gate), reduced.picture


def _let_through(image: NewImage, gate: Gate) -> NewImage:
    if refusal := gate.refusal(image.sha256, image.picture):
        raise BadPhoto(refusal)
    return image


def image_ids(hashes: Iterable[str]) -> dict[str, int]:
    return dict(Image.objects.filter(sha256__in=list(hashes)).values_list("sha256", "pk"))


def unexamined(hashes: Iterable[str]) -> set[str]:
    """Those that are new, and those that a run set aside: adding them again is a second try."""
    wanted = set(hashes)
    sound = Image.objects.filter(sha256__in=wanted, fault="")
    return wanted - set(sound.values_list("sha256", flat=True))


def register(images: Sequence[NewImage]) -> None:
    # In one order, so that two workers with the same files cannot deadlock.
    insert(Image, NewImage._fields, sorted(images))
    hashes = [image.sha256 for image in images]
    Image.objects.filter(sha256__in=hashes).exclude(fault="").update(fault="")


def store_examined(images: Sequence[NewImage], read: Callable[[NewImage], bytes]) -> None:
    """Store those that are new. Their files are read again, and must not have changed."""
    wanted, gate = unexamined(image.sha256 for image in images), Gate()
    new = list({image.sha256: image for image in images if image.sha256 in wanted}.values())
    with local.flushing_together():
        for image in new:
            data = read(image)
            if digest(data) != image.sha256 or gate.refusal(image.sha256, image.picture):
                raise UserError("A file was changed or erased after it had been read; start again.")
            save_original(image.sha256, data)
    with transaction.atomic():
        register(new)


def store_image(data: bytes, decoding: AbstractContextManager[None] | None = None) -> Image:
    """The image with these bytes, stored if it is new. Raises BadPhoto, a UserError."""
    sha256 = digest(data)
    if unexamined([sha256]):
        gate = Gate()
        with decoding or nullcontext():
            new = admit(sha256, data, gate)
        save_original(sha256, data)
        register([new])
    return Image.objects.get(sha256=sha256)
