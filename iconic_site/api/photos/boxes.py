"""Boxes that people drew."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import found, refused_as
from iconic_site.api.inputs import Input, PathId
from iconic_site.api.jobs import JobOut, Outcome, job_out, outcome
from iconic_site.api.paging import Page, Paging, page
from iconic_site.api.repeats import repeatable
from iconic_site.api.uploads import Upload
from pipeline.boxes.precedence import counting_ids
from pipeline.imports.box_job import launch_sent_boxes
from pipeline.imports.boxes import set_undone
from pipeline.models import Box, BoxImport

router = Router(tags=["Boxes"])


class BoxOut(Schema):
    id: int
    sha256: str = Field(description="Of the photo's file.", validation_alias="image.sha256")
    subject: str
    label: str = Field(validation_alias="title")
    origin: str
    counts: bool = Field(description="Of the boxes round one thing in a photo, one counts.")
    x0: float | None = Field(description="Null where people say that there is nothing to box.")
    y0: float | None
    x1: float | None
    y1: float | None


class SentBoxes(Input):
    upload: Upload
    """One table of `file,x0,y0,x1,y1`, or COCO JSON."""
    subject: Literal["object", "sky"] = "object"
    labels: list[str] = []
    """Each is LABEL=CATEGORY."""
    encoding: str = ""


class Undoing(Input):
    undone: bool


@outcome.register
def _(job: BoxImport) -> Outcome:
    return Outcome([job.summary], {"boxes": job.boxes.count(), "undone": job.undone})


def _marked(boxes: list[Any]) -> list[Any]:
    counting = counting_ids({box.image_id for box in boxes})
    for box in boxes:
        box.counts = box.pk in counting
    return boxes


@router.get("/boxes", response=Page[BoxOut])
def list_boxes(request: HttpRequest, query: Query[Paging]) -> Any:
    return page(Box.objects.select_related("image", "category"), query, _marked)


@router.post("/box-imports", response={202: JobOut})
@repeatable
def add_boxes(request: HttpRequest, body: SentBoxes) -> Any:
    """Read an upload as `iconic boxes` reads a file."""
    upload, labels = body.upload, "\n".join(body.labels)
    return job_out(
        launch_sent_boxes(upload.id, upload.batches, body.subject, labels, body.encoding)
    )


@router.patch("/box-imports/{id}", response=JobOut)
def undo_box_import(request: HttpRequest, id: PathId, body: Undoing) -> Any:
    """While it is undone its boxes are kept, but do not count."""
    job = found(BoxImport, id)
    with refused_as(409):
        set_undone(job, body.undone)
    return job_out(job)
