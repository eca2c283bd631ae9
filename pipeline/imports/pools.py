"""The last stages of an import: stored photos join their pools, without repeats or copies.

One worker does a whole category, in its source's order, so the outcome does not depend on the
order in which photos were read.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max

from pipeline.categories.kept_out import Gate
from pipeline.imports.arrivals import ROWS_A_WRITE
from pipeline.imports.categories import deleted_names, destinations
from pipeline.imports.outcomes import Outcome, record
from pipeline.imports.repeats import Candidate, candidates, repeats_and_copies
from pipeline.imports.rows import NewPhoto
from pipeline.jobs import scratch
from pipeline.jobs.stages import Claim
from pipeline.models import Arrival, Category, Import, Photo
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import batched, insert

State = Arrival.State


def plan(job: Import) -> Iterator[list[Any]]:
    names = job.arrivals.filter(state=State.STORED).values_list("category", flat=True).distinct()
    categories = destinations(job, sorted(names))
    for batch in batched(sorted(names), max(1, len(names) // 8)):
        # Fixed now, so that a chunk done again continues the same numbering.
        yield [[name, _last_position(categories[name])] for name in batch]


def _last_position(category: Category) -> int:
    return category.photos.aggregate(last=Max("position"))["last"] or 0


def work(claim: Claim[Import]) -> None:
    deleted = deleted_names(claim.job)
    offsets = {name: offset for name, offset in claim.items if name not in deleted}
    categories = destinations(claim.job, list(offsets))
    for name, offset in offsets.items():
        category = categories[name]
        while not _pool_arrivals(claim, name, category, offset):
            pass
        with claim.holding():
            category.recount()


def _pool_arrivals(claim: Claim[Import], name: str, category: Category, offset: int) -> bool:
    """False if another import added to the category meanwhile, so that it needs a fresh look."""
    newest = _newest_photo(category)
    stored = claim.job.arrivals.filter(state=State.STORED, category=name)
    pool = candidates(category.pool())
    arrivals = _admitted(claim, Gate(category.pk), candidates(stored.exclude(image=None)))
    repeats, copies = repeats_and_copies(pool, arrivals)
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
            if promoted:
                category.outdate_runs()
            record(outcomes)
            newest = _newest_photo(category, newest)
    return True


def _admitted(claim: Claim[Import], gate: Gate, arrivals: list[Candidate]) -> list[Candidate]:
    """Record the arrivals that are kept out, and give the others."""
    refusals = {
        each.pk: Outcome(each.pk, State.SKIPPED, reason=reason)
        for each in arrivals
        if (reason := gate.refusal(each.sha256, each.picture, each.source))
    }
    for batch in batched(refusals.values(), ROWS_A_WRITE):
        with claim.holding():
            record(batch)
    return [each for each in arrivals if each.pk not in refusals]


def _credits(arrivals: list[Candidate]) -> dict[int, dict[str, Any]]:
    """By arrival. They are read a batch at a time, since they can be long."""
    rows = Arrival.objects.filter(pk__in=[each.pk for each in arrivals])
    return {row.pop("pk"): row for row in map(dict, rows.values("pk", *CREDIT_COLUMNS))}


def _newest_photo(category: Category, since: int = 0) -> int:
    return category.photos.filter(pk__gt=since).aggregate(newest=Max("pk"))["newest"] or since


def _outcome(arrival: Candidate, reason: str | None) -> Outcome:
    if reason:
        return Outcome(arrival.pk, State.REPEATED, arrival.image, reason)
    return Outcome(arrival.pk, State.ADDED, arrival.image)


def close(claim: Claim[Import]) -> None:
    """Count the outcomes, and drop the working files and the API key."""
    job = claim.job
    left = job.arrivals.filter(state__in=Arrival.UNDER_WAY).values_list("pk", flat=True)
    for batch in batched(list(left), ROWS_A_WRITE):
        reason = "The import was stopped before it; add the source again for the rest."
        Arrival.objects.filter(pk__in=batch).update(state=State.SKIPPED, reason=reason)
    job.counts = defaultdict(dict)
    for row in job.arrivals.values("state", "category").annotate(count=Count("pk")):
        job.counts[row["category"]][row["state"]] = row["count"]
    job.category_ids = {name: pk for name, pk in job.category_ids.items() if name in job.counts}
    job.api_key = ""
    scratch.clear(job.token)
    with claim.finishing():
        job.save(update_fields=["counts", "category_ids", "api_key"])
