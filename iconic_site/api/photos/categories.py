"""Categories, and moving or deleting what is in them."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import found, refused_as
from iconic_site.api.inputs import Id, Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from iconic_site.api.paging import Page, Paging, page
from iconic_site.deletion.launch import launch_deletion
from iconic_site.models import Deletion, Move
from iconic_site.moving.launch import launch_merge
from pipeline.categories.matching import find_categories
from pipeline.categories.naming import edit_category
from pipeline.models import Category
from pipeline.shortlists.editing import resize

router = Router(tags=["Categories"])


class CategoryOut(Schema):
    id: int
    name: str
    description: str
    group: str
    pool_size: int
    shortlist_size: int
    is_sample: bool
    created: datetime


class CategoryFilter(Paging):
    name: str | None = Field(None, description="Only this one, whatever its letter case.")


class CategoryChanges(Input):
    name: str | None = None
    description: str | None = None
    """What the method `named` looks for, and raters see under the name."""
    group: str | None = Field(None, max_length=200)
    shortlist_size: int | None = None


class Merging(Input):
    into: Id


@outcome.register(Deletion)
@outcome.register(Move)
def _(job: Deletion | Move) -> Outcome:
    return Outcome([f"{job.outcome.rstrip('.')}."], {})


def named(name: str | None) -> Category | None:
    with refused_as(404):
        return None if name is None else find_categories([name])[0]


@router.get("/categories", response=Page[CategoryOut])
def list_categories(request: HttpRequest, query: Query[CategoryFilter]) -> Any:
    only = named(query.name)
    return page(Category.objects.filter(pk=only.pk) if only else Category.objects.all(), query)


@router.get("/categories/{id}", response=CategoryOut)
def get_category(request: HttpRequest, id: PathId) -> Any:
    return found(Category, id)


@router.patch("/categories/{id}", response=CategoryOut)
def change_category(request: HttpRequest, id: PathId, body: CategoryChanges) -> Any:
    """What is left out stays. Studies that exist keep their wording."""
    category, given = found(Category, id), body.model_dump(exclude_none=True)
    wording = ("name", "description", "group")
    edit_category(category, *(given.get(name, getattr(category, name)) for name in wording))
    if body.shortlist_size is not None:
        resize(category, body.shortlist_size)
    return found(Category, id)


@router.delete("/categories/{id}", response={202: JobOut})
def delete_category(request: HttpRequest, id: PathId) -> Any:
    """Its photos, runs and boxes go. Studies keep their votes and the photos they show."""
    return job_out(launch_deletion(found(Category, id)))


@router.post("/categories/{id}/merge", response={202: JobOut})
def merge_category(request: HttpRequest, id: PathId, body: Merging) -> Any:
    return job_out(launch_merge(found(Category, id), found(Category, body.into)))
