"""A large import composes its photos while it has them decoded, so `full` need not decode them."""

from collections.abc import Mapping
from contextlib import suppress

from PIL.Image import Image as Picture

from pipeline.cache import store_values
from pipeline.imports.categories import FETCHING
from pipeline.methods import full
from pipeline.models import Arrival, Import
from pipeline.sources.entries import ON_WEB

FEWEST_CHUNKS = 8  # With fewer, loading the model would take longer than decoding again.


def is_worthwhile(job: Import) -> bool:
    chunks = job.chunks.filter(stage=FETCHING, planning=False)
    return job.origin != Import.Origin.SEARCH and chunks.count() >= FEWEST_CHUNKS


def warm_up(job: Import) -> None:
    unread = job.arrivals.filter(state=Arrival.State.LISTED).exclude(kind=ON_WEB)
    if is_worthwhile(job) and unread.exists():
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
        store_values(self.measure, {image_ids[each]: value for each, value in self.values.items()})
