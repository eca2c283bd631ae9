from django.core.files.storage import default_storage

from pipeline.jobs import scratch
from pipeline.sources.files.places import StagingArea


def staging_area(token: str, name: str = "unpacked") -> StagingArea:
    return StagingArea(default_storage, scratch.path(token, name))
