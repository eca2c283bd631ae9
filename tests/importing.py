"""Builders and readers for the tests of imports."""

import io
import tarfile
import zipfile

from pipeline.errors import UserError
from pipeline.imports.picks_job import launch_picks_upload
from pipeline.imports.sources import launch_source
from pipeline.models import Category
from tests.mock_web import picture
from tests.support import work_off

COPIES = {
    "1-small.jpg": picture(1, (120, 90), quality=50),
    "2-other.jpg": picture(2),
    "3-large.jpg": picture(1, (240, 180)),
    "4-twin.jpg": picture(2),
}


def add(source, *arguments, **options):
    job = launch_source(str(source), *arguments, **options)
    work_off(job)
    return job


def add_archive(folder, data, name="given.bin"):
    return add(write(folder, {name: data}) / name)


def pools():
    return {c.name: [photo.source for photo in c.pool()] for c in Category.objects.all()}


def reasons(job, state="skipped"):
    return dict(job.arrivals.filter(state=state).values_list("source", "reason"))


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(files, mode="w:gz"):
    """A value that is text makes a symbolic link to it."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(data, str):
                info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def upload_file(file, name, **options):
    """Send a file of picks as the page does, and give its runs or raise its error."""
    work_off(job := launch_picks_upload(file, name, **options))
    if job.error:
        raise UserError(job.error)
    return list(job.runs.order_by("pk"))
