"""The job that takes in a file of picks."""

from typing import IO

from pipeline.errors import UserError
from pipeline.imports.picks import DEFAULT_PICKS, check_file, check_pick_count
from pipeline.imports.staging import UNPACKED, staging_area
from pipeline.imports.upload_jobs import SENT, launch_for_file
from pipeline.imports.uploaded_runs import store_runs
from pipeline.jobs import scratch
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Category, PicksUpload
from pipeline.sources.files.reading import Reading


def launch_picks_upload(file: IO[bytes], name: str, picks: int = DEFAULT_PICKS) -> PicksUpload:
    check_pick_count(picks)
    category_ids = dict(Category.objects.values_list("name", "pk"))
    return launch_for_file(PicksUpload, file, name, picks=picks, category_ids=category_ids)


def _add_picks(claim: Claim[PicksUpload]) -> None:
    job = claim.job
    reading = Reading(job.encoding)
    try:
        with (
            job.decoding(),
            scratch.open_file(job.token, SENT) as file,
            staging_area(job.token) as staging,
        ):
            checked = check_file(
                file,
                job.file_name,
                job.picks,
                staging,
                claim.report,
                reading,
                known=job.category_ids,
            )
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
