"""What the jobs share that take in a file of picks or of boxes which a browser sent.

Each has one chunk, and stores its result in the transaction that finishes it. So a job that is
killed or cancelled has stored no run, category or box, and a retry starts afresh.
"""

import hashlib
from io import BufferedIOBase
from typing import IO, TypeVar, cast

from pipeline.errors import UserError
from pipeline.jobs import queue, scratch
from pipeline.models import BoxImport, Job, PicksUpload
from pipeline.models.file_jobs import ReadsText
from pipeline.names import storable
from pipeline.tables.encodings import checked_encoding

SENT = "sent"  # the file's name among the job's working files

J = TypeVar("J", PicksUpload, BoxImport)


def identity_of(file: IO[bytes], name: str) -> dict[str, str]:
    """The fields by which a job knows its file."""
    file.seek(0)
    sha256 = hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    return {"file_name": storable(name), "sha256": sha256}


def launch_for_file(model: type[J], file: IO[bytes], name: str, **choices: object) -> J:
    """A job that is under way for the very same file is returned instead of repeated."""
    fields = {**identity_of(file, name), **choices}
    token = scratch.new_token()
    scratch.save_file(token, SENT, file)
    job = queue.launch_once(model(token=token, **fields), model.objects.filter(**fields))
    if job.token != token:
        scratch.clear(token)
    return job


def retry_with_encoding(job: Job, encoding: str) -> None:
    """Go on with a job that stopped at text which is not Unicode, unless it has gone on since."""
    if not isinstance(job, ReadsText):
        raise UserError("This job reads no text; retry it as it is.")
    halted = type(job)._default_manager.filter(pk=job.pk, status__in=Job.HALTED)
    if halted.update(encoding=checked_encoding(encoding)):
        queue.retry(job)
