"""The jobs that take in a file of picks or of boxes which a browser sent.

Each has one chunk, and stores its result in the transaction that finishes it. So a job that is
killed or cancelled has stored no run, category or box, and a retry starts afresh.
"""

import hashlib
from io import BufferedIOBase
from typing import IO, TypeVar, cast

from pipeline.errors import UserError
from pipeline.imports.boxes import check_boxes, store_boxes
from pipeline.imports.picks import DEFAULT_PICKS, check_file, check_pick_count, summary
from pipeline.imports.staging import UNPACKED, staging_area
from pipeline.imports.uploaded_runs import store_runs
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Box, BoxImport, PicksUpload
from pipeline.names import storable

SENT = "sent"  # the file's name among the job's working files

J = TypeVar("J", PicksUpload, BoxImport)


def launch_picks_upload(file: IO[bytes], name: str, picks: int = DEFAULT_PICKS) -> PicksUpload:
    check_pick_count(picks)
    return _launch(PicksUpload, file, name, picks=picks)


def launch_box_import(file: IO[bytes], name: str, subject: str = Box.Subject.OBJECT) -> BoxImport:
    return _launch(BoxImport, file, name, subject=subject)


def _launch(model: type[J], file: IO[bytes], name: str, **choices: object) -> J:
    """A job that is under way for the very same file is returned instead of repeated."""
    file.seek(0)
    sha256 = hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    fields = {"file_name": storable(name), "sha256": sha256, **choices}
    token = scratch.new_token()
    scratch.save_file(token, SENT, file)
    job = queue.launch_once(model(token=token, **fields), model.objects.filter(**fields))
    if job.token != token:
        scratch.clear(token)
    return job


def _add_picks(claim: Claim[PicksUpload]) -> None:
    job = claim.job
    try:
        with scratch.open_file(job.token, SENT) as file, staging_area(job.token) as staging:
            checked = check_file(file, job.file_name, job.picks, staging, claim.report)
    except UserError:
        scratch.clear(job.token, UNPACKED)
        raise
    with claim.finishing():
        runs = store_runs(checked)
        job.runs.set(runs)
        job.summary = summary(runs)
        job.save(update_fields=["summary"])
    scratch.clear(job.token)


def _add_boxes(claim: Claim[BoxImport]) -> None:
    job = claim.job
    with scratch.open_file(job.token, SENT) as file:
        boxes = check_boxes(file, job.file_name, job.subject, claim.report)
    with claim.finishing():
        store_boxes(boxes)
        job.summary = boxes.summary()
        job.save(update_fields=["summary"])
    scratch.clear(job.token)


register(PicksUpload, lambda job: [Stage("Reading picks", _add_picks, in_percent=True)])
register(BoxImport, lambda job: [Stage("Reading boxes", _add_boxes, in_percent=True)])
