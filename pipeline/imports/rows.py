"""Rows that imports write by the thousand, without a model instance each. Fields are columns."""

from typing import NamedTuple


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
