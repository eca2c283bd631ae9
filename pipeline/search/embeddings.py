"""The vectors that searches use, for other programs."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import numpy as np

from pipeline.cache import cached, missing
from pipeline.errors import UserError
from pipeline.methods.deep.model import feature_width
from pipeline.methods.named.looks import LOOK
from pipeline.models import Category, Looking
from pipeline.search.cost import Cost
from pipeline.search.likeness import glance_key
from pipeline.search.looking import launch_looking
from pipeline.search.scan import VECTORS_AT_ONCE
from pipeline.storage.archives import zipped
from pipeline.storage.bulk import batched
from pipeline.vision.deep.arrays import Array, unit
from pipeline.wording import counted, listed

SIGLIP, DINOV2 = NETWORKS = ("siglip", "dinov2")
LABELS = ("category", "source", "photo_id", "sha256")


class NotLookedAt(UserError):
    def __init__(self, count: int) -> None:
        photos = counted(count, "photo")
        super().__init__(f"{photos} must be looked at first, which an admin has to start.")


class Embeddings:
    """A vector of length 1 for each photo of some pools, in their order."""

    def __init__(self, categories: Sequence[Category], network: str = SIGLIP) -> None:
        self.categories, self.network = categories, network
        is_look = network == SIGLIP
        self.key = LOOK.head_key if is_look else glance_key()
        self.width = LOOK.head if is_look else feature_width()
        self.labels: list[tuple[Any, ...]] = []
        self.images: list[int] = []
        self.set_aside: list[str] = []
        self.unseen: dict[Category, int] = {}
        for category in categories:
            self._take(category)

    def _take(self, category: Category) -> None:
        before, fields = (
            len(self.images),
            ("source", "pk", "image__sha256", "image", "image__fault"),
        )
        for source, pk, sha256, image, fault in category.pool().values_list(*fields):
            if fault:
                self.set_aside.append(source)
            else:
                self.labels.append((category.name, source, pk, sha256))
                self.images.append(image)
        if count := len(list(missing(self.key, self.images[before:]))):
            self.unseen[category] = count

    @property
    def cost(self) -> str:
        """Of `launch_looking`, in sentences."""
        count = sum(self.unseen.values())
        return Cost(count, glance_only=self.network == DINOV2).sentences if count else ""

    def launch_looking(self) -> list[Looking]:
        """The jobs that make the vectors which are still missing."""
        return [launch_looking(one, glance_only=self.network == DINOV2) for one in self.unseen]

    def require_all(self) -> None:
        if self.unseen:
            raise NotLookedAt(sum(self.unseen.values()))

    @property
    def notices(self) -> list[str]:
        return [f"Left out as unreadable: {listed(self.set_aside)}."] if self.set_aside else []

    def batches(self) -> Iterator[Array]:
        for images in batched(self.images, VECTORS_AT_ONCE):
            values = [value[: self.width] for _, value in cached(self.key, images)]
            if len(values) < len(images):
                raise UserError("Photos were deleted during the export; export again.")
            yield unit(np.frombuffer(b"".join(values), np.int8).reshape(-1, self.width))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        vectors = (row for batch in self.batches() for row in batch.astype(float).round(6).tolist())
        return ((*labels, *vector) for labels, vector in zip(self.labels, vectors, strict=True))

    def npz(self) -> Iterator[bytes]:
        """For `numpy.load`: `embeddings`, an array for each of `LABELS`, and `notices`."""
        columns = {name: [row[n] for row in self.labels] for n, name in enumerate(LABELS)}
        small = {**columns, "notices": self.notices}
        files = [(f"{name}.npy", _npy(values)) for name, values in small.items()]
        return zipped([*files, ("embeddings.npy", self._matrix())])

    def _matrix(self) -> Iterator[bytes]:
        header, shape = BytesIO(), (len(self.images), self.width)
        fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(header, fields)
        yield header.getvalue()
        yield from (batch.astype("<f4").tobytes() for batch in self.batches())


def _npy(values: list[Any]) -> bytes:
    np.save(file := BytesIO(), np.array(values))
    return file.getvalue()
