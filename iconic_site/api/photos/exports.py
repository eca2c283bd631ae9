"""Everything that `iconic export` writes."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from iconic_site.api.files import TABLE_TYPES, sends, table_response
from iconic_site.api.inputs import Id, Input
from iconic_site.api.jobs import JobOut, job_out
from iconic_site.api.repeats import repeatable
from pipeline.exports import NAMES, named_export
from pipeline.search.embeddings import NETWORKS, SIGLIP, Embeddings
from pipeline.views.downloads import download

router = Router(tags=["Exports"])

ZIP = "application/zip"
Name = Literal[NAMES]  # type: ignore[valid-type]
Network = Literal[NETWORKS]  # type: ignore[valid-type]


class Choice(Schema):
    format: Literal["csv", "jsonl", "zip", "npz"] = Field(
        "csv", description="`zip` has picks or shortlists as files; `npz` is for embeddings."
    )
    category: list[str] = Field([], description="Repeat it for more. Without any, all.")
    method: list[str] = Field([], description="Whose latest picks or ranking. Repeat it for more.")
    run: Id | None = Field(None, description="This run's instead.")
    network: Network | None = Field(None, description="Whose embeddings; by default `siglip`.")


class Embed(Input):
    categories: list[str] = []
    network: Network = SIGLIP


class EmbeddingOut(Schema):
    jobs: list[JobOut] = Field(description="None if no embedding is missing.")
    cost: str


@router.get("/exports/{name}", openapi_extra=sends(*TABLE_TYPES, ZIP))
def export_photos_or_picks(request: HttpRequest, name: Name, query: Query[Choice]) -> Any:
    export = named_export(name, query.category, query.method, query.run, query.network)
    if query.format == "zip":
        return download(f"{name}.zip", export.archive().pieces(), ZIP)
    if query.format == "npz":
        return download(f"{name}.npz", export.embeddings().npz(), ZIP)
    return table_response(name, export.table(), query.format)


@router.post("/embeddings", response={202: EmbeddingOut})
@repeatable
def make_missing_embeddings(request: HttpRequest, body: Embed) -> Any:
    """The export `embeddings` is refused until it can be whole."""
    vectors = Embeddings(named_export("embeddings", body.categories).categories, body.network)
    return {"jobs": [job_out(job) for job in vectors.launch_looking()], "cost": vectors.cost}
