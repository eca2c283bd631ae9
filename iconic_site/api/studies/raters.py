"""A study's raters. Only admins get their ids and personal links."""

from typing import Annotated, Any

import pydantic
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from evaluation.crowd import quality, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.crowd.invitations import invite, invited
from evaluation.crowd.payments import PAYMENT_COLUMNS, payments
from evaluation.crowd.states import with_states
from evaluation.models import Rater, Study
from evaluation.studies.lifecycle import require_joinable
from evaluation.views.staff.actions import author
from iconic_site.api.errors import found, refused_as
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.paging import Page, Paging, page
from pipeline.views.access import admin_only

router = Router()


class RaterOut(Schema):
    id: int
    rater: str = Field(description="The pseudonym that tables use.")
    participant: str | None = Field(description="Their own id or name. Null for a researcher.")
    state: str
    pages: int
    seconds: float | None
    flags: list[str]
    excluded: bool
    reason: str


class RaterFilter(Paging):
    rater: str | None = Field(None, description="Only the one with this pseudonym.")


class InvitationOut(Schema):
    participant: str
    link: str


class Invited(Schema):
    made: list[str] = Field(description="The others have a link already.")


class People(Input):
    people: list[Annotated[str, pydantic.Field(pattern=r"^[^\r\n]*$")]]
    """Names or e-mail addresses."""


class Review(Input):
    excluded: bool
    reason: str


def _described(request: HttpRequest, study: Study, raters: list[Rater]) -> list[dict[str, Any]]:
    conduct = quality.conduct(study, raters)
    return [
        {
            "id": one.pk,
            "rater": one.pseudonym,
            "participant": one.participant if request.user.is_superuser else None,
            "state": state.value,
            "pages": conduct[one.pk].pages,
            "seconds": conduct[one.pk].seconds,
            "flags": [flag.value for flag in conduct[one.pk].flags(one)],
            "excluded": one.excluded,
            "reason": one.reason,
        }
        for one, state in with_states(study, raters)
    ]


@router.get("/studies/{id}/raters", response=Page[RaterOut])
def list_raters(request: HttpRequest, id: PathId, query: Query[RaterFilter]) -> Any:
    study = found(Study, id)
    raters = study.raters.defer("place")
    if query.rater is not None:
        raters = raters.filter(pseudonym=query.rater)
    return page(raters, query, lambda rows: _described(request, study, rows))


@router.patch("/studies/{id}/raters/{rater}", response=RaterOut)
def review_rater(request: HttpRequest, id: PathId, rater: PathId, body: Review) -> Any:
    """Exclude a rater, or restore them."""
    study = found(Study, id)
    one = found(study.raters.all(), rater)
    reviewing.review(one, body.excluded, body.reason, author(request))
    return _described(request, study, [one])[0]


@router.delete("/studies/{id}/raters/{rater}", response={204: None})
def delete_rater(request: HttpRequest, id: PathId, rater: PathId) -> None:
    """Erase their id and answers."""
    study = found(Study, id)
    erase_rater(found(study.raters.all(), rater), author(request))


@router.get("/studies/{id}/invitations", response=Page[InvitationOut])
@admin_only
def list_invitations(request: HttpRequest, id: PathId, paging: Query[Paging]) -> Any:
    return page(invited(found(Study, id)), paging)


@router.post("/studies/{id}/invitations", response=Invited)
def invite_people(request: HttpRequest, id: PathId, body: People) -> Any:
    """Make a personal link for each. Sent again, a list makes nothing twice."""
    with refused_as(409):
        require_joinable(study := found(Study, id))
    return invite(study, "\n".join(body.people))


@router.get("/studies/{id}/payments", response=list[dict[str, Any]])
@admin_only
def list_payments(request: HttpRequest, id: PathId) -> Any:
    """The participants to pay, with their platforms' ids."""
    return [dict(zip(PAYMENT_COLUMNS, row, strict=True)) for row in payments(found(Study, id))]
