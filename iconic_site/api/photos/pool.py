"""Photos: their records and files, an editor's decisions, and moving or deleting them."""

from collections import defaultdict
from typing import Any, Literal

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import Refusal, found, refused_as
from iconic_site.api.files import sends
from iconic_site.api.inputs import Id, Input, PathId
from iconic_site.api.jobs import JobOut, job_out
from iconic_site.api.paging import Page, Paging, page
from iconic_site.api.photos.categories import named
from iconic_site.deletion.launch import launch_deletion, launch_photos_deletion
from iconic_site.moving.launch import launch_move
from pipeline.models import Category, Photo
from pipeline.shortlists import editing
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.storage.photos import original_name
from pipeline.views.copies import send_copy
from pipeline.views.shortlists import ACTIONS
from pipeline.wording import listed

router = Router(tags=["Photos"])

MOST_AT_ONCE = 20_000


class PhotoOut(Schema):
    photo_id: int = Field(validation_alias="pk")
    category: str = Field(validation_alias="category.name")
    source: str
    width: int = Field(validation_alias="image.width")
    height: int = Field(validation_alias="image.height")
    format: str = Field(validation_alias="image.format")
    sha256: str = Field(validation_alias="image.sha256")
    url: str
    page: str
    author: str
    licence: str
    licence_url: str
    attribution: str


class PhotoFilter(Paging):
    category: str | None = None
    source: str | None = None


class Size(Schema):
    size: Literal["original", "small", "large"] = Field(
        "original", description="The others are upright JPEGs of 400 and 1,200 pixels."
    )


class Reach(Schema):
    everywhere: bool = Field(False, description="Erase it from every category and study too.")


class Chosen(Input):
    photos: list[Id] = Field(min_length=1, max_length=MOST_AT_ONCE)


class Moving(Chosen):
    to: str
    """A category's name. It is made if need be."""


class Verdict(Input):
    action: Literal[tuple(ACTIONS)]  # type: ignore[valid-type]
    place: int | None = Field(None, ge=1)
    """With `keep`: where on the shortlist, from 1."""


def photos() -> Any:
    return Photo.objects.select_related("category", "image")


def by_category(ids: list[int]) -> dict[Category, list[int]]:
    groups = defaultdict(list)
    for batch in batched(ids, IDS_A_QUERY):
        pooled = Photo.objects.filter(pk__in=batch, pooled=True)
        for pk, category_id in pooled.values_list("pk", "category"):
            groups[category_id].append(pk)
    if unknown := sorted(set(ids).difference(*groups.values())):
        raise Refusal(
            404, f"No pool has photo {listed(list(map(str, unknown)))}; nothing was done."
        )
    return {found(Category, pk): photos for pk, photos in groups.items()}


@router.get("/photos", response=Page[PhotoOut])
def list_photos(request: HttpRequest, query: Query[PhotoFilter]) -> Any:
    """Those in pools. The export `photos` has them all in one table."""
    rows = photos().filter(pooled=True)
    if category := named(query.category):
        rows = rows.filter(category=category)
    return page(rows if query.source is None else rows.filter(source=query.source), query)


@router.post("/photos/delete", response={202: list[JobOut]})
def delete_photos(request: HttpRequest, body: Chosen) -> Any:
    """There is a job for each category. Later imports leave these photos out."""
    groups = by_category(body.photos).items()
    return [job_out(launch_photos_deletion(category, ids)) for category, ids in groups]


@router.post("/photos/move", response={202: list[JobOut]})
def move_photos(request: HttpRequest, body: Moving) -> Any:
    """There is a job for each category that they leave."""
    groups = by_category(body.photos).items()
    return [job_out(launch_move(category, ids, body.to)) for category, ids in groups]


@router.get("/photos/{id}", response=PhotoOut)
def get_photo(request: HttpRequest, id: PathId) -> Any:
    return found(photos(), id)


@router.delete("/photos/{id}", response={202: JobOut})
def delete_photo(request: HttpRequest, id: PathId, query: Query[Reach]) -> Any:
    return job_out(launch_deletion(found(Photo, id), query.everywhere))


@router.get("/photos/{id}/file", openapi_extra=sends("application/octet-stream", "image/*"))
def get_photo_file(request: HttpRequest, id: PathId, query: Query[Size]) -> Any:
    image = found(photos(), id).image
    if query.size != "original":
        if image.fault:
            raise Refusal(409, f"The photo cannot be shown. {image.fault}")
        return send_copy(request, image.sha256, query.size)
    try:
        file = default_storage.open(original_name(image.sha256))
    except FileNotFoundError:
        raise Refusal(404, "The photo's file is missing from storage; restore a backup.") from None
    name = f"{id}.{image.format.lower()}"
    return FileResponse(
        file, as_attachment=True, filename=name, content_type="application/octet-stream"
    )


@router.post("/photos/{id}/shortlist", response={204: None})
def decide_on_photo(request: HttpRequest, id: PathId, body: Verdict) -> None:
    """Keep it on its category's shortlist or veto it; `release` and `unveto` undo those."""
    if body.place and body.action != "keep":
        raise Refusal(422, "Only a photo that is kept has a place; leave it out.")
    photo = found(Photo, id)
    with refused_as(409):
        ACTIONS[body.action](photo)
        if body.place:
            editing.move(photo, body.place - 1)
