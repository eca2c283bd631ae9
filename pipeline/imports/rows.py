"""Rows that imports write by the thousand, without a model instance each. Fields are columns."""

from typing import NamedTuple

from pipeline.models import Arrival


class NewPhoto(NamedTuple):
    category_id: int
    image_id: int
    source: str
    position: int
    pooled: bool
    url: str = ""
    page: str = ""
    author: str = ""
    licence: str = ""
    licence_url: str = ""
    attribution: str = ""


class NewArrival(NamedTuple):
    job_id: int
    category: str
    position: int
    source: str
    kind: str
    location: str
    start: int
    size: int
    aspect: float
    url_hash: int | None
    url: str
    page: str
    author: str
    licence: str
    licence_url: str
    attribution: str
    state: str = Arrival.State.LISTED.value
    reason: str = ""
