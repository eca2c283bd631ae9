"""Per-photo results, computed once for each image and key, whatever the run or category."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil

from django.db.models import Avg
from PIL.Image import Image as Picture

from pipeline.jobs.stages import Claim, J, Stage
from pipeline.jobs.whereabouts import At, noting, unnoted
from pipeline.models import Image, Measurement
from pipeline.storage.bulk import IDS_A_QUERY, batched, insert
from pipeline.storage.photos import is_on_disk, read_original
from pipeline.vision.decode import BadPhoto, OutOfMemory, decode, within_memory

BYTES_A_CHUNK = 100_000_000  # about a second of decoding
DECODED_TOGETHER = 16  # alternating decoding with computing, photo by photo, slows both
LARGE = 16_000_000  # pixels. If a smaller photo does not fit in memory, the worker is at fault.


@dataclass(frozen=True)
class Measure:
    """`compute(picture, image id)` gives bytes; `key` must change whenever they would."""

    key: str
    compute: Callable[[Picture, int], bytes]
    at_least: int | None = None  # the shorter side that `compute` needs, for a quicker decode
    head: int = 0  # this many of its first bytes are cached apart too, to be read on their own

    @property
    def head_key(self) -> str:
        return f"{self.key} head"


def cached(key: str, image_ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """Yield (image id, value) in the order asked for, without the images that have none."""
    for batch in batched(map(int, image_ids), IDS_A_QUERY):
        rows = Measurement.objects.filter(key=key, image__in=batch)
        values = dict(rows.values_list("image", "value"))
        yield from ((pk, bytes(values[pk])) for pk in batch if pk in values)


def missing(key: str, image_ids: Iterable[int]) -> Iterator[int]:
    for batch in batched(dict.fromkeys(map(int, image_ids)), IDS_A_QUERY):
        rows = Measurement.objects.filter(key=key, image__in=batch)
        present = set(rows.values_list("image", flat=True))
        yield from (pk for pk in batch if pk not in present)


def measuring(
    name: str,
    measure: Callable[[J], Measure],
    images: Callable[[J], Iterable[int]],
    per_chunk: int = 500,
) -> Stage[J]:
    """A stage that caches `measure(job)` for the image ids `images(job)`.

    `measure` is called for every chunk, so it should leave costly set-up to `compute`.
    A chunk should take a second or two; one of large files holds fewer than `per_chunk`.
    """

    def plan(job: J) -> Iterable[list[int]]:
        ids = list(missing(measure(job).key, images(job)))
        size = Image.objects.filter(pk__in=ids[:100]).aggregate(mean=Avg("size"))["mean"] or 1
        return batched(ids, min(per_chunk, ceil(BYTES_A_CHUNK / size)))

    def work(claim: Claim[J]) -> None:
        with noting(claim.chunk.claim) as at:
            values = dict(measure_images(wanted := measure(claim.job), claim.items, at))
        with claim.finishing():
            store_values(wanted, values)

    def on_crash(job: J, image_id: int) -> None:
        set_aside(image_id, "It hung or crashed its worker, perhaps for lack of memory.")

    return Stage(name, work, plan, on_crash)


def measure_images(
    measure: Measure, image_ids: list[int], at: At = unnoted
) -> Iterator[tuple[int, bytes]]:
    # Another run may have measured some since this chunk was planned.
    pictures = decoded(list(missing(measure.key, image_ids)), measure.at_least, at)
    for batch in batched(pictures, DECODED_TOGETHER if measure.at_least else 1):
        for pk, picture in batch:
            with at(pk), setting_aside(pk, picture.width * picture.height):
                yield pk, measure.compute(picture, pk)


def store_values(measure: Measure, values: Mapping[int, bytes]) -> None:
    """By image id. Heads come last, so that they lie side by side on the disk."""
    rows = [(pk, measure.key, values[pk]) for pk in sorted(values)]
    heads = [(pk, measure.head_key, value[: measure.head]) for pk, _, value in rows if measure.head]
    insert(Measurement, ["image_id", "key", "value"], rows + heads)


def decoded(image_ids: list[int], at_least: int | None, at: At) -> Iterator[tuple[int, Picture]]:
    images = Image.objects.filter(pk__in=image_ids, fault="")
    for pk, sha256, width, height in list(images.values_list("pk", "sha256", "width", "height")):
        with setting_aside(pk, width * height):
            with at(pk if is_on_disk() else None):  # a silent bucket is no photo's fault
                data = read_original(sha256)
            with at(pk):
                picture = decode(data, at_least, stored=True)
            del data
            yield pk, picture
            del picture  # or two would be held while the next is decoded


@contextmanager
def setting_aside(image_id: int, pixels: int) -> Iterator[None]:
    """Around work on one image: if the image is why it fails, go on without it."""
    try:
        with within_memory():
            yield
    except BadPhoto as fault:
        if isinstance(fault, OutOfMemory) and pixels < LARGE:
            raise MemoryError from fault
        set_aside(image_id, str(fault))


def set_aside(image_id: int, reason: str) -> None:
    Image.objects.filter(pk=image_id).update(fault=reason)
