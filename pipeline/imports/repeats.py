"""Which newcomers to a pool repeat one of its photos, or each other."""

from typing import Any, NamedTuple

from django.db.models import QuerySet

from pipeline.models import Arrival
from pipeline.storage.photos import read_original
from pipeline.vision.fingerprint import Fingerprint, find_copies


class Candidate(NamedTuple):
    """A photo of the pool, or an arrival."""

    image: int
    sha256: str
    fingerprint: bytes
    width: int
    height: int
    source: str
    pk: int
    position: int

    @property
    def picture(self) -> Fingerprint:
        return Fingerprint(self.fingerprint, self.width, self.height)


def candidates(rows: QuerySet[Any]) -> list[Candidate]:
    image = ("image", "image__sha256", "image__fingerprint", "image__width", "image__height")
    columns = rows.order_by("position", "pk").values_list(*image, "source", "pk", "position")
    return [Candidate(*row) for row in columns.iterator()]


def repeats_and_copies(
    pool: list[Candidate], arrivals: list[Candidate]
) -> tuple[dict[int, str], dict[int, str]]:
    """Reasons, by arrival, for those that are the same file as another, and for near-copies."""
    twins, originals = twins_and_originals(pool, arrivals)
    repeats = {
        each.pk: Arrival.ALREADY_POOLED
        if twin.source == each.source
        else f"It is the same file as {twin.source}."
        for each in arrivals
        if (twin := twins.get(each.pk))
    }
    reason = "It is a resized or recompressed copy of {}."
    return repeats, {pk: reason.format(original.source) for pk, original in originals.items()}


def twins_and_originals(
    pool: list[Candidate], arrivals: list[Candidate]
) -> tuple[dict[int, Candidate], dict[int, Candidate]]:
    """By arrival, the photo that stays in its place: the same file, or the one that it copies."""
    first = {each.image: each for each in pool}
    repeats = {}
    for each in arrivals:
        if (twin := first.setdefault(each.image, each)) is not each:
            repeats[each.pk] = twin
    # Of copies that arrive together the largest stays, and of equals the first.
    new = [each for each in arrivals if each.pk not in repeats and each.fingerprint]
    new.sort(key=lambda each: -each.width * each.height)
    every = [each for each in pool if each.fingerprint] + new
    found = find_copies(
        [each.picture for each in every],
        lambda index: read_original(every[index].sha256),
        settled=len(every) - len(new),
    )
    return repeats, {every[i].pk: every[kept] for i, kept in found.items()}
