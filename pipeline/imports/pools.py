"""The last stages of an import: stored photos join their pools, without repeats or copies.

One worker does a whole category, in its source's order, so the outcome does not depend on the
order in which photos were read.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet

from pipeline.imports.arrivals import ROWS_A_WRITE
from pipeline.imports.categories import destinations
from pipeline.imports.outcomes import Outcome, record
from pipeline.imports.rows import NewPhoto
from pipeline.jobs import scratch
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Category, Import, Photo
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import batched, insert
from pipeline.storage.photos import read_original
from pipeline.vision.fingerprint import Fingerprint, find_copies

State = Arrival.State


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


def plan(job: Import) -> Iterator[list[Any]]:
    names = job.arrivals.filter(state=State.STORED).values_list("category", flat=True).distinct()
    categories = destinations(job, sorted(names))
    for batch in batched(sorted(names), max(1, len(names) // 8)):
        # Fixed now, so that a chunk done again continues the same numbering.
        yield [[name, _last_position(categories[name])] for name in batch]


def _last_position(category: Category) -> int:
    return category.photos.aggregate(last=Max("position"))["last"] or 0


def work(claim: Claim[Import]) -> None:
    categories = destinations(claim.job, [name for name, _ in claim.items])
    for name, offset in claim.items:
        category = categories[name]
        while not _pool_arrivals(claim, name, category, offset):
            pass
        with claim.holding():
            category.recount()


def _pool_arrivals(claim: Claim[Import], name: str, category: Category, offset: int) -> bool:
    """False if another import added to the category meanwhile, so that it needs a fresh look."""
    newest = _newest_photo(category)
    stored = claim.job.arrivals.filter(state=State.STORED, category=name)
    arrivals = _candidates(stored.exclude(image=None))
    pool = _candidates(category.pool())
    repeats, copies = _repeats_and_copies(pool, arrivals)
    outside = dict(category.photos.filter(pooled=False).values_list("image", "pk"))

    for batch in batched(arrivals, ROWS_A_WRITE):
        new = [each for each in batch if each.pk not in repeats]
        credits = _credits(new)
        photos, promoted = [], {}
        for each in new:
            photo = NewPhoto(
                category_id=category.pk,
                image_id=each.image,
                source=each.source,
                position=offset + each.position,
                pooled=each.pk not in copies,
                **credits[each.pk],
            )
            if each.image not in outside:
                photos.append(photo)
            elif photo.pooled:  # It was only an uploaded pick until now.
                promoted[outside[each.image]] = photo
        outcomes = [_outcome(each, repeats.get(each.pk) or copies.get(each.pk)) for each in batch]
        with claim.holding():
            Category.objects.select_for_update().get(pk=category.pk)
            if _newest_photo(category, newest) != newest:
                return False
            insert(Photo, NewPhoto._fields, photos)
            for pk, photo in promoted.items():
                Photo.objects.filter(pk=pk).update(**photo._asdict())
            record(outcomes)
            newest = _newest_photo(category, newest)
    return True


def _credits(arrivals: list[Candidate]) -> dict[int, dict[str, Any]]:
    """By arrival. They are read a batch at a time, since they can be long."""
    rows = Arrival.objects.filter(pk__in=[each.pk for each in arrivals])
    return {row.pop("pk"): row for row in map(dict, rows.values("pk", *CREDIT_COLUMNS))}


def _newest_photo(category: Category, since: int = 0) -> int:
    return category.photos.filter(pk__gt=since).aggregate(newest=Max("pk"))["newest"] or since


def _candidates(rows: QuerySet[Any]) -> list[Candidate]:
    image = ("image", "image__sha256", "image__fingerprint", "image__width", "image__height")
    columns = rows.order_by("position", "pk").values_list(*image, "source", "pk", "position")
    return [Candidate(*row) for row in columns.iterator()]


def _repeats_and_copies(
    pool: list[Candidate], arrivals: list[Candidate]
) -> tuple[dict[int, str], dict[int, str]]:
    """Reasons, by arrival, for those that are the same file as another, and for near-copies."""
    first = {each.image: each for each in pool}
    repeats = {}
    for each in arrivals:
        if (twin := first.setdefault(each.image, each)) is not each:
            same_file = f"It is the same file as {twin.source}."
            repeats[each.pk] = Arrival.ALREADY_POOLED if twin.source == each.source else same_file
    # Of copies that arrive together the largest stays, and of equals the first.
    new = sorted((a for a in arrivals if a.pk not in repeats), key=lambda a: -a.width * a.height)
    every = [each for each in pool if each.fingerprint] + new
    found = find_copies(
        [Fingerprint(each.fingerprint, each.width, each.height) for each in every],
        lambda index: read_original(every[index].sha256),
        settled=len(every) - len(new),
    )
    reason = "It is a resized or recompressed copy of {}."
    return repeats, {every[i].pk: reason.format(every[kept].source) for i, kept in found.items()}


def _outcome(arrival: Candidate, reason: str | None) -> Outcome:
    if reason:
        return Outcome(arrival.pk, State.REPEATED, arrival.image, reason)
    return Outcome(arrival.pk, State.ADDED, arrival.image)


def close(claim: Claim[Import]) -> None:
    """Count the outcomes, and drop the working files and the API key."""
    job = claim.job
    left = job.arrivals.filter(state__in=[State.LISTED, State.STORED]).values_list("pk", flat=True)
    for batch in batched(list(left), ROWS_A_WRITE):
        reason = "The import was stopped before it; add the source again for the rest."
        Arrival.objects.filter(pk__in=batch).update(state=State.SKIPPED, reason=reason)
    job.counts = defaultdict(dict)
    for row in job.arrivals.values("state", "category").annotate(count=Count("pk")):
        job.counts[row["category"]][row["state"]] = row["count"]
    job.api_key = ""
    scratch.clear(job.token)
    with claim.finishing():
        job.save(update_fields=["counts", "api_key"])
