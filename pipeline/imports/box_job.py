"""The job that takes in a file of boxes."""

from typing import IO

from django.db import transaction

from pipeline.imports.box_labels import Labels
from pipeline.imports.boxes import check_boxes, store_boxes
from pipeline.imports.sent import repeated
from pipeline.imports.staging import only_file
from pipeline.imports.upload_jobs import SENT, identity_of, launch_for_file
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Box, BoxImport
from pipeline.tables.encodings import checked_encoding


def launch_box_import(
    file: IO[bytes], name: str, subject: str = Box.Subject.OBJECT, labels: str = ""
) -> BoxImport:
    return launch_for_file(BoxImport, file, name, subject=subject, labels=labels)


def launch_sent_boxes(
    token: str, batches: int, subject: str, labels: str = "", encoding: str = ""
) -> BoxImport:
    """Of an upload that is one file."""
    job = BoxImport(token=token, subject=subject, labels=labels)
    if earlier := repeated(job, "subject", "labels"):
        return earlier
    Labels(labels)  # refuses those that name no category
    job.encoding = checked_encoding(encoding)
    with only_file(token, batches) as (file, name):
        job.file_name, job.sha256 = identity_of(file, name).values()
        scratch.save_file(token, SENT, file)
    with transaction.atomic():
        if earlier := repeated(job, "subject", "labels"):  # it came while the file was copied
            return earlier
        queue.launch(job)
    return job


def _add_boxes(claim: Claim[BoxImport]) -> None:
    job = claim.job
    with job.decoding(), scratch.open_file(job.token, SENT) as file:
        boxes = check_boxes(job, file, claim.report)
    with claim.finishing():
        store_boxes(job, boxes)
    scratch.clear(job.token)


register(BoxImport, lambda job: [Stage("Reading boxes", _add_boxes, in_percent=True)])
