"""The job that takes in a file of picks."""

from typing import IO

from pipeline.errors import UserError
from pipeline.imports.picks import DEFAULT_PICKS, check_file, check_folder, check_pick_count
from pipeline.imports.sent import Sent, finder, repeated
from pipeline.imports.staging import UNPACKED, staging_area
from pipeline.imports.upload_jobs import SENT, launch_for_file
from pipeline.imports.uploaded_runs import CheckedPicks, store_runs
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Category, PicksUpload
from pipeline.reporting import Report
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.tables.encodings import checked_encoding


def launch_picks_upload(file: IO[bytes], name: str, picks: int = DEFAULT_PICKS) -> PicksUpload:
    check_pick_count(picks)
    return launch_for_file(PicksUpload, file, name, picks=picks, category_ids=_category_ids())


def launch_sent_picks(sent: Sent, picks: int = DEFAULT_PICKS, encoding: str = "") -> PicksUpload:
    check_pick_count(picks)
    job = PicksUpload(token=sent.token, file_name=sent.file or sent.folder, picks=picks)
    if earlier := repeated(job, "file_name", "picks"):
        return earlier
    job.encoding, job.category_ids = checked_encoding(encoding), _category_ids()
    sent.record()
    queue.launch(job)
    return job


def _category_ids() -> dict[str, int]:
    return dict(Category.objects.values_list("name", "pk"))


def _checked(
    job: PicksUpload, staging: StagingArea, report: Report, reading: Reading
) -> CheckedPicks:
    how = (job.file_name, job.picks, staging, report, reading)
    if not (sent := Sent.of(job)):
        with scratch.open_file(job.token, SENT) as file:
            return check_file(file, *how, known=job.category_ids)
    tree = sent.tree(staging, reading)
    if not sent.file:
        return check_folder(tree, *how, known=job.category_ids)
    with sent.opened(tree) as (file, _):
        return check_file(file, *how, finder(tree), job.category_ids)


def _add_picks(claim: Claim[PicksUpload]) -> None:
    job = claim.job
    reading = Reading(job.encoding)
    try:
        with job.decoding(), staging_area(job.token) as staging:
            checked = _checked(job, staging, claim.report, reading)
    except UserError:
        scratch.clear(job.token, UNPACKED)
        raise
    with claim.finishing():
        upload = store_runs(checked)
        job.runs.set(upload.runs)
        job.summary = [*upload.report, *reading.report()]
        job.save(update_fields=["summary"])
    scratch.clear(job.token)


register(PicksUpload, lambda job: [Stage("Reading picks", _add_picks, in_percent=True)])
