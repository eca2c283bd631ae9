"""Lists in pages. A page begins after an id, so rows that come or go shift no others."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from ninja import Field, Schema

from iconic_site.api.inputs import LARGEST

T = TypeVar("T")


class Paging(Schema):
    after: int = Field(0, ge=0, le=LARGEST, description="The `next` of the page before.")
    limit: int = Field(1000, ge=1, le=10_000)


class Page(Schema, Generic[T]):
    items: list[T]
    next: int | None = Field(description="Null on the last page.")


def page(
    rows: QuerySet[Any], paging: Paging, shown: Callable[[list[Any]], Sequence[Any]] = list
) -> dict[str, Any]:
    """`shown` takes a whole page's rows, so that it can look up what they need together."""
    found = list(rows.filter(pk__gt=paging.after).order_by("pk")[: paging.limit + 1])
    more, found = len(found) > paging.limit, found[: paging.limit]
    return {"items": shown(found), "next": found[-1].pk if more else None}
