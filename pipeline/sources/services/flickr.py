"""Flickr's tag search.

A query yields at most 4,000 results and then silently repeats itself. So the search takes those
by relevance first, and goes on through windows of upload time, newest first.
"""

import math
import time
import zlib
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.services import licences
from pipeline.sources.services.base import Cursor, Page, Search, Service, result
from pipeline.sources.web.client import Client, RateLimit
from pipeline.sources.web.transport import Reply, Unavailable

API = "https://api.flickr.com/services/rest"
CALLS = RateLimit("Flickr", concurrent=1, interval=1)
DOWNLOADS = RateLimit("Flickr’s photo server")
PAGE_SIZE = 500
DEEPEST_PAGE = 8
WINDOW_PAGES = 6  # Below the cap, because totals can undercount.
SIZES = ("url_m", "url_z", "url_c", "url_l", "url_o")
PASSING_ERRORS = {0, 10, 105, 201}
INVALID_KEY = 100
LICENCES = (
    "All rights reserved",
    *(f"CC {terms} 2.0" for terms in ("BY-NC-SA", "BY-NC", "BY-NC-ND", "BY", "BY-SA", "BY-ND")),
    "No known copyright restrictions",
    "United States government work",
    "CC0",
    "Public domain",
    *(f"CC {terms} 4.0" for terms in ("BY", "BY-SA", "BY-ND", "BY-NC", "BY-NC-SA", "BY-NC-ND")),
)
OPEN_LICENCES = (4, 5, 7, 8, 9, 10, 11, 12)
OTHER_ADDRESSES = {
    7: "https://www.flickr.com/commons/usage/",
    8: "https://www.usa.gov/government-copyright",
    10: "https://creativecommons.org/publicdomain/mark/1.0/",
}


def page(client: Client, search: Search, cursor: Cursor) -> Page:
    """The cursor holds the windows left, [] meaning all time, and the pages seen of the first."""
    window, *later = cursor.get("windows", [[]])
    seen = cursor.get("seen", [])
    number = len(seen) + 1
    query = _query(search, window, number)
    photos, pages = client.ask(client.mirrors.get("flickr", API), query, CALLS, _read)
    found = [entry for photo in photos if (entry := _entry(photo, search.any_licence))]
    checksum = zlib.crc32(" ".join(sorted(str(photo["id"]) for photo in photos)).encode())
    divisible = not window or window[0] < window[1]

    if window and divisible and pages > WINDOW_PAGES:
        return Page([], {"windows": [*_halves(window), *later]})
    if checksum in seen or not photos:
        if number <= pages and not cursor.get("again"):
            return Page([], cursor | {"again": True})
        missed = number <= pages and pages > 1
    else:
        missed = number < pages or len(photos) >= PAGE_SIZE
        if missed and number < DEEPEST_PAGE:
            return Page(found, {"windows": [window, *later], "seen": [*seen, checksum]})
    windows = [*_halves(window), *later] if missed and divisible else later
    return Page(found, {"windows": windows} if windows else None)


def _halves(window: list[int]) -> list[list[int]]:
    first, last = window or (1, int(time.time()) + 86_400)
    middle = (first + last) // 2
    return [[middle + 1, last], [first, middle]]


def _query(search: Search, window: list[int], number: int) -> dict[str, Any]:
    query = {
        "method": "flickr.photos.search",
        "api_key": search.key,
        "format": "json",
        "nojsoncallback": 1,
        "tags": search.words,
        "tag_mode": "all",
        "media": "photos",
        "content_types": 0,
        "safe_search": 1,
        "sort": "date-posted-desc" if window else "relevance",
        "extras": ",".join(("license", "owner_name", "date_upload", *SIZES)),
        "per_page": PAGE_SIZE,
        "page": number,
    }
    if window:
        query["min_upload_date"], query["max_upload_date"] = window
    if not search.any_licence:
        query["license"] = ",".join(map(str, OPEN_LICENCES))
    return query


def _read(answer: Any, reply: Reply) -> tuple[list[dict[str, Any]], int]:
    if answer["stat"] == "ok":
        return answer["photos"]["photo"], math.ceil(int(answer["photos"]["total"]) / PAGE_SIZE)
    if int(answer["code"]) in PASSING_ERRORS:
        raise Unavailable("It is out of service for now; try again later.")
    if int(answer["code"]) == INVALID_KEY:
        raise UserError("Flickr does not accept the API key; search again with a valid one.")
    raise UserError(f"Flickr says “{answer.get('message')}”; change the search.")


def _entry(photo: dict[str, Any], any_licence: bool) -> Entry | None:
    url = next((photo[size] for size in SIZES if photo.get(size)), None)
    licence = int(photo.get("license") or 0)
    if not url or not (any_licence or licence in OPEN_LICENCES):
        return None
    author = str(photo.get("ownername") or photo.get("owner") or "")
    terms = LICENCES[licence] if licence < len(LICENCES) else f"Flickr licence {licence}"
    title = f"“{photo['title']}”" if photo.get("title") else "Photo"
    return result(
        f"flickr:{photo['id']}",
        url,
        f"https://www.flickr.com/photos/{photo.get('owner')}/{photo['id']}",
        author=author,
        licence=terms,
        licence_url=OTHER_ADDRESSES.get(licence) or licences.address(terms),
        attribution=f"{title} by {author}, {terms}" if author else "",
    )


SERVICE = Service(
    name="flickr",
    label="Flickr",
    most=100_000,
    page=page,
    downloads=DOWNLOADS,
    hosts=("staticflickr.com",),
    needs_key=True,
)
