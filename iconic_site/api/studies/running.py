"""Following a study, and changing its settings and status."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema
from pydantic import create_model

from evaluation.crowd.recruiting import entry_link
from evaluation.kinds import kind_of
from evaluation.kinds.cleanup.pool.learning import set_targets
from evaluation.models import Recruiting, Study
from evaluation.studies import fixed, lifecycle
from evaluation.studies.directions import notes
from evaluation.studies.outlook import outlook
from evaluation.studies.progress import progress_of
from evaluation.studies.settings import SETTINGS, StudySettings, configure_study
from evaluation.views.staff.actions import author
from iconic_site.api.errors import found, refused_as
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.repeats import repeatable
from pipeline.views.links import absolute

router = Router()

FOR_ADMINS = ("completion_code", "completion_url")  # with which one could claim a rater's pay


class StudyLine(Schema):
    id: int
    name: str
    kind: str
    status: Literal["draft", "open", "paused", "closed"]
    simulated: bool = Field(description="Its raters were not people.")
    imported: bool
    created: datetime


class StudyOut(StudyLine):
    link: str | None = Field(
        description="For raters. Null for a researcher, and where no one link lets people in."
    )
    page: str = Field(description="Its address in a browser.")
    methods: list[str] = Field(description="Or models.")
    categories: int = Field(description="How many; or how many prompts.")
    questions: list[str]
    settings: dict[str, Any]
    preparing: int | None = Field(description="The job that makes it ready, until that is done.")


class Changed(StudyOut):
    notices: list[str]


class ProgressOut(Schema):
    state: Literal["done", "waiting", "stuck"] = Field(
        description="Done: it has all its answers, or was closed. Stuck: it needs an admin."
    )
    remark: str = Field(description="Why it is stuck, paused or short of answers.")
    answered: int = Field(description="Pages that count.")
    wanted: int | None = Field(description="Null where the answers decide that.")
    active: int = Field(description="Raters with a page in hand.")
    finished: int
    dropouts: int
    excluded: int
    median: float | None = Field(description="Seconds a page.")


class Change(Input):
    change: Literal[tuple(lifecycle.CHANGES)]  # type: ignore[valid-type]
    """`wind-down` closes it too, but the pages in raters' hands still count."""


class Quota(Input):
    raters: int


class Targets(Input):
    precision: float | None = None
    recall: float | None = None


_settings: dict[str, Any] = {name: (of, None) for name, of in StudySettings.__annotations__.items()}
SettingsIn: Any = create_model("SettingsIn", __base__=Input, **_settings)


def study_out(request: HttpRequest, study: Study) -> dict[str, Any]:
    is_admin = request.user.is_superuser
    has_link = not (study.simulated or study.imported or study.recruiting == Recruiting.INVITATION)
    preparing = kind_of(study).preparation(study)
    shown = [name for name in SETTINGS if is_admin or name not in FOR_ADMINS]
    return {name: getattr(study, name) for name in StudyLine.model_fields} | {
        "link": entry_link(study) if is_admin and has_link else None,
        "page": absolute(study.get_absolute_url()),
        "methods": [arm.label for arm in study.arms.all()],
        "categories": study.categories.count(),
        "questions": [one["name"] for one in study.options.get("questions", ())],
        "settings": {name: getattr(study, name) for name in shown},
        "preparing": preparing and preparing.pk,
    }


@router.get("/studies/{id}", response=StudyOut)
def get_study(request: HttpRequest, id: PathId) -> Any:
    return study_out(request, found(Study, id))


@router.patch("/studies/{id}", response=StudyOut)
def change_settings(request: HttpRequest, id: PathId, body: SettingsIn) -> Any:
    """Give only those to change. Most are fixed once the study has been opened."""
    study = found(Study, id)
    configure_study(study, body.model_dump(exclude_unset=True), author(request))
    return study_out(request, study)


@router.delete("/studies/{id}", response={204: None})
@repeatable
def delete_study(request: HttpRequest, id: PathId) -> None:
    """With all its answers. One that is running must be closed first."""
    with refused_as(409):
        lifecycle.delete_study(found(Study, id))


@router.get("/studies/{id}/progress", response=ProgressOut)
def get_progress(request: HttpRequest, id: PathId) -> Any:
    study = found(Study, id)
    ahead, now = outlook(study), progress_of(study)
    wanted = None if kind_of(study).on_demand else now.wanted
    return vars(now) | ahead._asdict() | {"wanted": wanted}


@router.post("/studies/{id}/status", response=Changed)
def change_status(request: HttpRequest, id: PathId, body: Change) -> Any:
    study, is_opening = found(Study, id), body.change == "open"
    notices = [fixed.EMPTY_PRACTICE] if is_opening and fixed.practice_is_empty(study) else []
    with refused_as(409):
        lifecycle.CHANGES[body.change](study, author(request))
    study.refresh_from_db()
    return study_out(request, study) | {"notices": notices + (notes(study) if is_opening else [])}


@router.post("/studies/{id}/quota", response=StudyOut)
def raise_quota(request: HttpRequest, id: PathId, body: Quota) -> Any:
    """Want more raters for each page. In a closed study, that waits for its reopening."""
    lifecycle.raise_quota(found(Study, id), body.raters, author(request))
    return study_out(request, found(Study, id))


@router.post("/studies/{id}/targets", response=StudyOut)
def change_targets(request: HttpRequest, id: PathId, body: Targets) -> Any:
    """What a clean-up of a whole pool must prove."""
    set_targets(found(Study, id), body.precision, body.recall, author(request))
    return study_out(request, found(Study, id))
