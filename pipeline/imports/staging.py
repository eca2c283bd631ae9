from django.core.files.storage import default_storage

from pipeline.jobs import scratch
from pipeline.sources.files.places import Shelf


def staging_area(token: str, name: str = "unpacked") -> Shelf:
    return Shelf(default_storage, scratch.path(token, name))
