"""Wikimedia Commons, by its search or by one of its categories."""

import html
import re
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.services.base import REPEATING, Cursor, Page, Search, Service, result
from pipeline.sources.web.client import THROTTLED_PAUSE, Client, RateLimit, retry_after
from pipeline.sources.web.transport import Reply, Unavailable

API = "https://commons.wikimedia.org/w/api.php"
CALLS = RateLimit("Wikimedia Commons", concurrent=1, interval=60 / 200)
DOWNLOADS = RateLimit("Wikimedia Commons files", concurrent=2, bytes_per_second=25e6 / 8)
DEEPEST_OFFSET = 10_000
PAGE_SIZE = 50  # It makes no more thumbnails than this for one request.
QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiurlwidth": 500,
}
PASSING_ERRORS = re.compile(
    "maxlag|ratelimited|readonly|internal_api_error|cirrussearch-(too|back)"
)
CLOSED_LICENCE = re.compile(r"\b(NC|ND|rights reserved|fair use|non-free)\b", re.I)


def page(client: Client, search: Search, cursor: Cursor) -> Page:
    def read(answer: Any, reply: Reply) -> Page:
        if error := answer.get("error"):
            if error["code"] == "cirrussearch-offset-too-large":
                return Page([], None)
            if PASSING_ERRORS.match(error["code"]):
                wait = retry_after(reply) or THROTTLED_PAUSE
                raise Unavailable("It is overloaded; try again later.", wait)
            raise UserError(f"Wikimedia Commons says “{error.get('info')}”; change the search.")
        files = sorted(answer.get("query", {}).get("pages", []), key=lambda f: f.get("index", 0))
        found = [entry for file in files if (entry := _entry(file))]
        following = answer.get("continue")
        if following == cursor:
            raise Unavailable(REPEATING)
        if following and int(following.get("gsroffset", 0)) >= DEEPEST_OFFSET:
            following = None
        wanted = [e for e in found if search.any_licence or not CLOSED_LICENCE.search(e.licence)]
        return Page(wanted, following)

    query = QUERY | _generator(search.words) | cursor
    return client.ask(client.mirrors.get("commons", API), query, CALLS, read)


def _generator(words: str) -> dict[str, Any]:
    if words.startswith("Category:"):
        members = {"gcmtitle": words, "gcmtype": "file", "gcmlimit": PAGE_SIZE}
        return {"generator": "categorymembers", **members}
    matches = {"gsrsearch": f"filetype:bitmap {words}", "gsrnamespace": 6, "gsrlimit": PAGE_SIZE}
    return {"generator": "search", **matches}


def _entry(file: dict[str, Any]) -> Entry | None:
    # A file without its details comes again, with them, after `continue`.
    info = (file.get("imageinfo") or [{}])[0]
    url = info.get("thumburl") or info.get("url")
    if not url or not re.match("image/(?!svg|vnd.djvu)", info.get("mime", "image/")):
        return None
    facts = info.get("extmetadata") or {}
    author, credit, licence = (
        _text(facts.get(name, {}).get("value", ""))
        for name in ("Artist", "Credit", "LicenseShortName")
    )
    return result(file["title"], url, info.get("descriptionurl", ""), author or credit, licence)


def _text(markup: object) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", str(markup))).split())


SERVICE = Service(
    name="commons",
    label="Wikimedia Commons",
    most=10_000,
    page=page,
    downloads=DOWNLOADS,
    hosts=("wikimedia.org",),
)
