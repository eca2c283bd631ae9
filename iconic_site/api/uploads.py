"""Sending files ahead of the request that uses them, in batches of any size."""

import shutil
import tarfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any

from django.conf import settings
from django.core.files import File
from django.http import HttpRequest
from ninja import Path, Query, Router, Schema
from pydantic import Field

from iconic_site.api.errors import Refusal
from iconic_site.api.files import BINARY
from iconic_site.api.inputs import Input
from iconic_site.api.repeats import repeatable
from pipeline.errors import UserError
from pipeline.imports.launch import receive_batch
from pipeline.imports.sent import UploadUsed, job_using
from pipeline.imports.staging import only_file
from pipeline.jobs import scratch
from pipeline.sources.files.places import PACK_BYTES
from pipeline.storage import disk
from pipeline.views.numbers import number

router = Router(tags=["Uploads"])

MOST_BATCHES = 1_000_000
UploadId = Annotated[str, Field(pattern=f"^{scratch.TOKEN}$")]
BODY = {
    "required": True,
    "content": {"application/x-tar": BINARY, "application/octet-stream": BINARY},
}


class Upload(Input):
    """Files that were sent ahead."""

    id: UploadId
    batches: int = Field(1, ge=1, le=MOST_BATCHES)
    """How many were sent, so that a missing one is noticed."""


class BatchName(Schema):
    name: str = Field("", max_length=1000, description="Of the one file that the body is.")


class UploadOut(Schema):
    id: str


@router.post("/uploads", response={201: UploadOut})
@repeatable
def begin_upload(request: HttpRequest) -> Any:
    """Files that no job has used within a day are deleted."""
    return {"id": scratch.new_token()}


@router.put("/uploads/{id}/{batch}", response={204: None}, openapi_extra={"requestBody": BODY})
def send_batch(
    request: HttpRequest,
    id: Path[UploadId],
    batch: Path[Annotated[int, Field(ge=0, lt=MOST_BATCHES)]],
    query: Query[BatchName],
) -> None:
    """Send one file with its `name`, or without a name a plain tar of many.

    Number the batches from 0. Sending one again replaces it.
    """
    if job_using(id):
        raise UploadUsed
    with _whole_body(request) as body:
        receive_batch(id, batch, [(query.name, File(body))] if query.name else _members(body))


@contextmanager
def _whole_body(request: HttpRequest) -> Iterator[IO[bytes]]:
    if not request.headers.get("Content-Length"):
        raise Refusal(411, "The body has no Content-Length; send one.")
    size = number(request.headers["Content-Length"])
    # It is on the disk twice until the request ends.
    if 2 * size > shutil.disk_usage(settings.DATA_DIR).free:
        raise Refusal(507, disk.FULL)
    with SpooledTemporaryFile(2 * PACK_BYTES, dir=str(settings.DATA_DIR)) as body:
        shutil.copyfileobj(request, body, 2**20)
        if body.tell() != size:
            raise Refusal(400, "Part of the body did not arrive; send it again.")
        body.seek(0)
        yield body


def _members(body: IO[bytes]) -> Iterator[tuple[str, File]]:
    try:
        with tarfile.open(fileobj=body, mode="r:", encoding="utf-8") as archive:
            members = archive.getmembers()
            # tarfile takes a damaged header for the end, where there should be only zeros.
            body.seek(archive.offset)
            if body.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError
            for member in members:
                if member.isdir():
                    continue
                if not member.isfile() or member.issparse():
                    raise UserError(f"“{member.name[:200]}” is no plain file; send what it holds.")
                file = File(archive.extractfile(member))
                file.size = member.size
                yield member.name, file
    except tarfile.TarError:
        raise Refusal(400, "The body is not a whole, plain tar; give one file a `name`.") from None


def single_file(upload: Upload) -> AbstractContextManager[tuple[IO[bytes], str]]:
    return only_file(upload.id, upload.batches)
