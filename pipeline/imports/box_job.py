"""The job that takes in a file of boxes."""

from typing import IO

from pipeline.imports.boxes import check_boxes, store_boxes
from pipeline.imports.upload_jobs import SENT, launch_for_file
from pipeline.jobs import scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Box, BoxImport


def launch_box_import(
    file: IO[bytes], name: str, subject: str = Box.Subject.OBJECT, labels: str = ""
) -> BoxImport:
    return launch_for_file(BoxImport, file, name, subject=subject, labels=labels)


def _add_boxes(claim: Claim[BoxImport]) -> None:
    job = claim.job
    with job.decoding(), scratch.open_file(job.token, SENT) as file:
        boxes = check_boxes(job, file, claim.report)
    with claim.finishing():
        store_boxes(job, boxes)
    scratch.clear(job.token)


register(BoxImport, lambda job: [Stage("Reading boxes", _add_boxes, in_percent=True)])
