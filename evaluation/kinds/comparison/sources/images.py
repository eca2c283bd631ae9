"""A comparison's image files: examined without being stored, and stored as its study is made."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from evaluation.kinds.comparison.sources.tables import File
from pipeline.categories.kept_out import Gate
from pipeline.imports.images import (
    NewImage,
    digest,
    examine,
    image_ids,
    store_examined,
)
from pipeline.reporting import Report
from pipeline.sources.entries import Place
from pipeline.sources.files.places import StagingArea
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.vision.decode import BadPhoto, decode_exactly
from pipeline.vision.lookalikes import Lookalikes

MOST_THREADS = 4  # each holds a whole picture
BYTES_AT_ONCE, FILES_AT_ONCE = 64_000_000, 200
# In grey levels. A JPEG is fingerprinted from a draft, so its lossless copy's differs a little.
MAYBE_IDENTICAL = 4.0

T = TypeVar("T")


class ImageFiles:
    """Files by number, which stands in for an image's id until it is stored."""

    def __init__(self, staging: StagingArea) -> None:
        self.staging = staging
        self.places: dict[int, Place] = {}
        self.images: dict[int, NewImage] = {}  # of the usable ones
        self.faults: dict[int, str] = {}
        self._numbers: dict[Place, int] = {}

    def add(self, file: File) -> int:
        number = self._numbers.setdefault(file.place, len(self._numbers))
        self.places[number] = file.place
        return number

    def examine(self, report: Report) -> None:
        gate = Gate()
        found = self._each(self.places, lambda data: examine(digest(data), data), report)
        for number, image in found:
            if refusal := gate.refusal(image.sha256, image.picture):
                self.faults[number] = refusal
            else:
                self.images[number] = image

    def identities(self, prompts: Iterable[Sequence[int]], report: Report) -> dict[int, str]:
        """A key for each usable file, equal for those of one prompt that have the same pixels."""
        suspects = set()
        for numbers in prompts:
            distinct = {self.images[n].sha256: n for n in numbers if n in self.images}
            pictures = [self.images[number].picture for number in distinct.values()]
            lookalikes = Lookalikes(pictures)
            for number, picture in zip(distinct.values(), pictures, strict=True):
                near = lookalikes.near(picture, MAYBE_IDENTICAL)
                if sum(pictures[other][1:] == picture[1:] for other in near) > 1:
                    suspects.add(number)
        found = self._each(suspects, _pixel_digest, report)
        pixels = {self.images[number].sha256: key for number, key in found}
        return {n: pixels.get(image.sha256, image.sha256) for n, image in self.images.items()}

    def store(self, numbers: Iterable[int]) -> dict[int, int]:
        """Store these files, and give their images' ids."""
        ordered = sorted(numbers, key=self.places.__getitem__)
        place_of = {self.images[number].sha256: self.places[number] for number in ordered}
        ids: dict[int, int] = {}
        for batch in batched(ordered, IDS_A_QUERY):
            images = [self.images[number] for number in batch]
            store_examined(images, lambda image: self.staging.read(place_of[image.sha256]))
            stored = image_ids(image.sha256 for image in images)
            ids |= {number: stored[self.images[number].sha256] for number in batch}
        return ids

    def _each(
        self, numbers: Iterable[int], work: Callable[[bytes], T], report: Report
    ) -> Iterator[tuple[int, T]]:
        """Files are read in the order they are stored in, and decoded on several cores."""
        ordered = sorted(numbers, key=self.places.__getitem__)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
            begun, held = {}, 0
            for done, number in enumerate(ordered, 1):
                try:
                    begun[number] = pool.submit(work, self.staging.read(self.places[number]))
                except BadPhoto as fault:
                    self.faults[number] = str(fault)
                held += self.places[number].size
                if held < BYTES_AT_ONCE and len(begun) < FILES_AT_ONCE and done < len(ordered):
                    continue
                for waiting, future in begun.items():
                    try:
                        yield waiting, future.result()
                    except BadPhoto as fault:
                        self.faults[waiting] = str(fault)
                begun, held = {}, 0
                report(done, len(ordered))

    def as_json(self) -> list[Any]:
        return [
            [number, self.places[number], image[:5], image.fingerprint.hex()]
            for number, image in self.images.items()
        ]

    def load(self, rows: list[Any]) -> None:
        """Undo `as_json`."""
        for number, place, facts, fingerprint in rows:
            self.places[number] = Place(*place)
            self.images[number] = NewImage._make([*facts, bytes.fromhex(fingerprint), ""])


def _pixel_digest(data: bytes) -> str:
    picture = decode_exactly(data)
    return f"{picture.size} {digest(picture.tobytes())}"
