"""Finding photos by words or likeness."""

from typing import Any

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import found
from iconic_site.api.inputs import Id, Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from iconic_site.api.photos.categories import named
from iconic_site.api.repeats import repeatable
from pipeline.models import Photo, Saving
from pipeline.search import saving
from pipeline.search.cost import cost_of_looking
from pipeline.search.embeddings import NotLookedAt
from pipeline.search.likeness import find_like
from pipeline.search.looking import launch_glancing, launch_looking
from pipeline.search.pools import require_photos
from pipeline.search.scan import Scan
from pipeline.search.wanted import Wanted
from pipeline.search.words import clean_words, doubt_about, find_words

router = Router(tags=["Search"])


class Among(Schema):
    category: str | None = Field(None, description="Without it, all of your own.")
    count: int = Field(20, ge=1, le=10_000)


class Words(Among):
    words: str


class MatchOut(Schema):
    category: str = Field(validation_alias="photo.category.name")
    source: str = Field(validation_alias="photo.source")
    score: float
    photo_id: int = Field(validation_alias="photo.pk")


class Matches(Schema):
    matches: list[MatchOut] = Field(description="Best first.")
    left_out: int = Field(description="How many photos are yet to be looked at.")
    doubt: str = Field(description="A sentence, unless the best match is sure.")


class Look(Input):
    category: str | None = None
    like: Id | None = None
    """To prepare only for finding those like this photo, which is quicker."""


class LookingOut(Schema):
    job: JobOut
    cost: str = Field(description="How long it takes, and what it downloads.")


class Save(Input):
    words: str
    name: str = ""
    """Of the new category. Without it, the words name it."""
    category: str | None = None
    """The one to search."""
    most: int | None = Field(None, ge=1)


@outcome.register
def _(job: Saving) -> Outcome:
    said = [f"{each.sentence} {each.doubt}".strip() for each in saving.outcomes(job)]
    return Outcome(said, {"categories": [one.name for one in saving.made_categories(job)]})


def _matches(scan: Scan, count: int, doubt: str = "") -> dict[str, Any]:
    return {"matches": scan.best(count), "left_out": scan.left_out, "doubt": doubt}


@router.get("/find", response=Matches)
def find_by_words(request: HttpRequest, query: Query[Words]) -> Any:
    """From a score of 0.5 on, a photo more likely shows the words than not."""
    require_photos(category := named(query.category))
    scan = find_words(query.words, category)
    if not len(scan.images) and scan.left_out:
        raise NotLookedAt(scan.left_out)
    return _matches(scan, query.count, doubt_about(query.words, scan))


@router.get("/photos/{id}/like", response=Matches)
def find_by_likeness(request: HttpRequest, id: PathId, query: Query[Among]) -> Any:
    """The score is a cosine."""
    if not (scan := find_like(found(Photo, id), named(query.category))):
        raise NotLookedAt(1)
    return _matches(scan, query.count)


@router.post("/looks", response={202: LookingOut})
@repeatable
def look_at_photos(request: HttpRequest, body: Look) -> Any:
    """Make photos searchable. Each is looked at once, and weights are downloaded if need be."""
    category = named(body.category)
    if body.like:
        job = launch_glancing(category, found(Photo, body.like))
    else:
        job = launch_looking(category)
    cost = cost_of_looking(category, job.glance_only)
    return {"job": job_out(job), "cost": cost.sentences}


@router.post("/find/save", response={202: JobOut})
def save_matches(request: HttpRequest, body: Save) -> Any:
    """Make a new category of the likely matches."""
    wanted = Wanted(body.name or body.words, clean_words(body.words), body.most)
    return job_out(saving.launch_saving(named(body.category), [wanted], looks_first=True))
