"""Having a worker write a large export, to be fetched when it is whole."""

from datetime import timedelta
from tempfile import TemporaryFile

from django.conf import settings
from django.utils import timezone

from evaluation.exports.catalog import Export, export
from evaluation.kinds import kind_of
from evaluation.models import Download, Study
from evaluation.results.split import read_split
from pipeline.jobs import queue, scratch
from pipeline.jobs.stages import Claim, ClaimLost, Stage, register
from pipeline.models import Job

FILE = "export"


def launch_download(wanted: Export) -> Download:
    """A file that is being written is not begun again. A finished one gives way to a fresh one."""
    split = wanted.results.split
    fields = {
        "study": wanted.results.study,
        "name": wanted.output.name,
        "format": wanted.format,
        "everyone": wanted.results.everyone,
        "shares": split.written if split else "",
        "seed": split.seed if split else 0,
    }
    same = Download.objects.filter(**fields)
    job = queue.launch_once(Download(token=scratch.new_token(), **fields), same)
    if earlier := same.filter(status=Job.Status.DONE, pk__lt=job.pk).order_by("pk").last():
        scratch.clear(earlier.token)
    return job


def export_of(job: Download) -> Export:
    results = kind_of(job.study).results(job.study, everyone=job.everyone)
    return export(results, job.name, job.format, read_split(job.shares, str(job.seed)))


def is_kept(job: Download) -> bool:
    return job.status == Job.Status.DONE and FILE in scratch.names(job.token)


def on_offer(study: Study) -> list[Download]:
    """The files of a study that are being written, or wait to be fetched."""
    kept_for = timedelta(seconds=scratch.ABANDONED_SECONDS)
    recent = study.downloads.filter(created__gt=timezone.now() - kept_for)
    return [job for job in recent.order_by("pk") if job.is_active or is_kept(job)]


def write_download(claim: Claim[Download]) -> None:
    job, wanted = claim.job, export_of(claim.job)
    total, written = max(wanted.cost, 1), 0.0

    def on_written(cost: float) -> None:
        nonlocal written
        written += cost
        claim.report(min(99, int(100 * written / total)), 100)

    wanted.results.on_written = on_written
    # Not in the system's folder for temporary files, which may be held in memory.
    with TemporaryFile(dir=settings.DATA_DIR) as file:
        file.writelines(wanted.begin())
        scratch.save_file(job.token, FILE, file)
    Download.objects.filter(pk=job.pk).update(notices=list(wanted.results.notices))
    try:
        claim.finish()
    except ClaimLost:  # perhaps because something in the file has been erased meanwhile
        scratch.clear(job.token)
        raise


STAGES = [Stage("Writing", write_download, in_percent=True)]
register(Download, lambda job: STAGES)
