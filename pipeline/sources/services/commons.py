"""Wikimedia Commons, by its search or by one of its categories.

One file that cannot be scaled, such as a damaged PDF, fails any request for thumbnails that
includes it. Such a page is listed without them, and its photos are then asked for by their ids.
"""

import re
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.services import licences
from pipeline.sources.services.base import REPEATING, Cursor, Page, Search, Service, result
from pipeline.sources.services.commons_credit import read_credit
from pipeline.sources.web.client import THROTTLED_PAUSE, Client, RateLimit, Throttled, retry_after
from pipeline.sources.web.transport import Reply, Unavailable

API = "https://commons.wikimedia.org/w/api.php"
CALLS = RateLimit("Wikimedia Commons", concurrent=1, interval=60 / 200)
DOWNLOADS = RateLimit("Wikimedia’s file server", concurrent=2, bytes_per_second=25e6 / 8)
DEEPEST_OFFSET = 10_000
PAGE_SIZE = 50  # It makes no more thumbnails than this for one request.
QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
}
THUMBNAILS = {"iiurlwidth": 500}
PASSING_ERRORS = re.compile(
    "maxlag|ratelimited|readonly|internal_api_error|cirrussearch-(too|back)"
)

File = dict[str, Any]


class Unscalable(Exception):
    pass


def page(client: Client, search: Search, cursor: Cursor) -> Page:
    """The cursor is Commons' own `continue`, except on the way round an unscalable file."""
    if "list" in cursor:
        files, following = _ask(client, _generator(search.words), cursor["list"])
        ids = [file["pageid"] for file in files if _entry(file, search)]
        return Page([], _by_id([ids], following))
    if "batches" in cursor:
        return _page_by_id(client, search, cursor)
    try:
        files, following = _ask(client, _generator(search.words) | THUMBNAILS, cursor)
    except Unscalable:
        return Page([], {"list": cursor})
    return Page(_entries(files, search), following)


def _page_by_id(client: Client, search: Search, cursor: Cursor) -> Page:
    """A batch that fails is halved, and a photo that fails alone is taken at its full size."""
    ids, *later = cursor["batches"]
    query = {"pageids": "|".join(map(str, ids))} | ({} if "unscaled" in cursor else THUMBNAILS)
    try:
        files, _ = _ask(client, query, {})
    except Unscalable:
        if len(ids) == 1:
            return Page([], cursor | {"unscaled": True})
        middle = len(ids) // 2
        return Page([], _by_id([ids[:middle], ids[middle:], *later], cursor["then"]))
    by_id = {file.get("pageid"): file for file in files}
    in_order = [by_id[each] for each in ids if each in by_id]
    return Page(_entries(in_order, search), _by_id(later, cursor["then"]))


def _by_id(batches: list[list[int]], then: Cursor | None) -> Cursor | None:
    return {"batches": batches, "then": then} if any(batches) else then


def _ask(client: Client, query: dict[str, Any], start: Cursor) -> tuple[list[File], Cursor | None]:
    def read(answer: Any, reply: Reply) -> tuple[list[File], Cursor | None]:
        if error := answer.get("error"):
            if error["code"] == "cirrussearch-offset-too-large":
                return [], None
            if error["code"] == "urlparamnormal" and THUMBNAILS.keys() <= query.keys():
                raise Unscalable
            if PASSING_ERRORS.match(error["code"]):
                raise Throttled(retry_after(reply) or THROTTLED_PAUSE)
            raise UserError(f"Wikimedia Commons says “{error.get('info')}”; change the search.")
        files = sorted(answer.get("query", {}).get("pages", []), key=lambda f: f.get("index", 0))
        following = answer.get("continue")
        if following == start:
            raise Unavailable(REPEATING)
        if following and int(following.get("gsroffset", 0)) >= DEEPEST_OFFSET:
            following = None
        return files, following

    return client.ask(client.mirrors.get("commons", API), QUERY | query | start, CALLS, read)


def _generator(words: str) -> dict[str, Any]:
    if words.startswith("Category:"):
        members = {"gcmtitle": words, "gcmtype": "file", "gcmlimit": PAGE_SIZE}
        return {"generator": "categorymembers", **members}
    matches = {"gsrsearch": f"filetype:bitmap {words}", "gsrnamespace": 6, "gsrlimit": PAGE_SIZE}
    return {"generator": "search", **matches}


def _entries(files: list[File], search: Search) -> list[Entry]:
    return [entry for file in files if (entry := _entry(file, search))]


def _entry(file: File, search: Search) -> Entry | None:
    # A file without its details comes again, with them, after `continue`.
    info = (file.get("imageinfo") or [{}])[0]
    url = info.get("thumburl") or info.get("url")
    if not url or not re.match("image/(?!svg|vnd.djvu|x.djvu)", info.get("mime", "image/")):
        return None
    credit = read_credit(info.get("extmetadata") or {})
    if not (search.any_licence or licences.is_open(credit.licence)):
        return None
    return result(file["title"], url, info.get("descriptionurl", ""), **credit._asdict())


SERVICE = Service(
    name="commons",
    label="Wikimedia Commons",
    most=10_000,
    page=page,
    downloads=DOWNLOADS,
    hosts=("wikimedia.org",),
    needs_contact=True,
)
