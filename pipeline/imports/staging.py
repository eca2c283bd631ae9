from django.core.files.storage import default_storage

from pipeline.jobs import scratch
from pipeline.sources.files.places import StagingArea

UNPACKED = "unpacked"  # begins the names of the working files that an archive is unpacked into


def staging_area(token: str, name: str = UNPACKED) -> StagingArea:
    return StagingArea(default_storage, scratch.path(token, name))
