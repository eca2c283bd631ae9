"""A large import composes its photos while it has them decoded, so `full` need not decode them."""

from collections.abc import Mapping
from contextlib import suppress

from PIL.Image import Image as Picture

from pipeline.methods import full
from pipeline.models import Import, Measurement
from pipeline.storage.bulk import insert

FEWEST_CHUNKS = 8  # With fewer, loading the model would take longer than decoding again.


def is_worthwhile(job: Import) -> bool:
    return job.origin != Import.Origin.SEARCH and job.chunks.count() >= FEWEST_CHUNKS


def warm_up(job: Import) -> None:
    if is_worthwhile(job):
        full.warm_up_composition()


class Compositions:
    """Those of one chunk's new images, which have no ids yet."""

    def __init__(self) -> None:
        self.measure = full.default_composition()
        self.values: dict[str, bytes] = {}

    def add(self, sha256: str, picture: Picture) -> None:
        with suppress(Exception):  # It is no reason to refuse the photo. A run will report it.
            self.values[sha256] = self.measure.compute(picture, 0)

    def store(self, image_ids: Mapping[str, int]) -> None:
        rows = [(image_ids[each], self.measure.key, value) for each, value in self.values.items()]
        insert(Measurement, ["image_id", "key", "value"], sorted(rows))
