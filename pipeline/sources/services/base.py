"""What a photo service provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.names import storable
from pipeline.sources.entries import ON_WEB, Entry, Place, web_address
from pipeline.sources.web.client import Client, RateLimit

Cursor = dict[str, Any]
REPEATING = "It keeps sending the same page; try again later."


class Search(NamedTuple):
    words: str
    wanted: int
    any_licence: bool = False
    key: str = ""
    contact: str = ""


class Page(NamedTuple):
    """Some results, best first, and where to go on from; None at the end. Results may repeat."""

    found: list[Entry]
    following: Cursor | None
    note: str = ""  # for the import's report


@dataclass(frozen=True)
class Service:
    """`page` makes one request. Its cursor starts empty and is JSON, so a search can resume."""

    name: str
    label: str
    most: int
    page: Callable[[Client, Search, Cursor], Page]
    downloads: RateLimit
    hosts: tuple[str, ...]
    needs_key: bool = False
    needs_contact: bool = False


def result(
    source: str,
    url: str,
    page: str,
    *,
    author: str,
    licence: str,
    licence_url: str,
    attribution: str,
) -> Entry:
    url = storable(url)[:2000]
    return Entry(
        category="",
        source=storable(source),
        place=Place(ON_WEB, url),
        url=web_address(url),
        page=web_address(storable(page)),
        author=author[:500],
        licence=licence[:200],
        licence_url=web_address(licence_url)[:2000],
        attribution=attribution[:2000],
    )
