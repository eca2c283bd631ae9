"""iNaturalist's research-grade observations of a taxon."""

import re
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.services import licences, taxa
from pipeline.sources.services.base import REPEATING, Cursor, Page, Search, Service, result
from pipeline.sources.web.client import Client, RateLimit
from pipeline.sources.web.transport import Reply, Unavailable

API = "https://api.inaturalist.org/v1"
CALLS = RateLimit("iNaturalist", concurrent=1, interval=1)
# It may block for good an address that takes over 5 GB in an hour.
DOWNLOADS = RateLimit("iNaturalist’s photo server", concurrent=4, bytes_per_second=4.5e9 / 3600)
HOSTS = ("inaturalist.org", "inaturalist-open-data.s3.amazonaws.com")
PAGE_SIZE = 200
OPEN_LICENCES = ("cc0", "cc-by", "cc-by-sa")
LICENCE_VERSION = "4.0"  # Its codes name none, and its pages link to this one.


def page(client: Client, search: Search, cursor: Cursor) -> Page:
    api = client.mirrors.get("inaturalist", API)
    if "taxon_id" not in cursor:
        return _choose_taxon(client, api, search.words, cursor)

    def read(answer: Any, reply: Reply) -> Page:
        observations = answer["results"]
        found = [entry for each in observations if (entry := _entry(each, search.any_licence))]
        last = max((int(each["id"]) for each in observations), default=None)
        if last is not None and last <= cursor["id_above"]:
            raise Unavailable(REPEATING)
        return Page(found, None if last is None else cursor | {"id_above": last})

    query = {"quality_grade": "research", "per_page": PAGE_SIZE, "order_by": "id", "order": "asc"}
    allowed = (
        {"photos": "true"} if search.any_licence else {"photo_license": ",".join(OPEN_LICENCES)}
    )
    return client.ask(f"{api}/observations", {**query, **allowed, **cursor}, CALLS, read)


def _choose_taxon(client: Client, api: str, words: str, cursor: Cursor) -> Page:
    """`/taxa` lists the most observed first, so a rare exact match may be past its first page.

    Only then is `/taxa/autocomplete` asked, which puts such a match first.
    """

    def read(answer: Any, reply: Reply) -> Page:
        matches = taxa.best_first(answer["results"], words)
        if not matches:
            raise UserError(f"iNaturalist knows no living thing called “{words}”; try another.")
        is_cut = int(answer.get("total_results", 0)) > len(answer["results"])
        if is_cut and not cursor and not taxa.is_called(matches[0], words):
            return Page([], {"autocomplete": True})
        return Page([], {"taxon_id": matches[0]["id"], "id_above": 0}, taxa.note(matches, words))

    if words.isascii() and words.isdecimal():
        return client.ask(f"{api}/taxa/{words}", {}, CALLS, read)
    path = "taxa/autocomplete" if cursor else "taxa"
    return client.ask(f"{api}/{path}", {"q": words}, CALLS, read)


def _entry(observation: dict[str, Any], any_licence: bool) -> Entry | None:
    """Its first usable photo only: the others show the same creature at the same moment."""
    for photo in observation.get("photos") or []:
        code = (photo.get("license_code") or "").lower()
        # A hidden or flagged photo keeps its licence, but has a placeholder's address.
        url, is_real = re.subn(rf"(/{photo['id']})/square\b", r"\1/medium", photo.get("url") or "")
        if is_real and (any_licence or code in OPEN_LICENCES):
            licence = code.upper().replace("CC-", "CC ") or "All rights reserved"
            author, attribution = _credit(photo, observation.get("user") or {}, licence)
            return result(
                f"inaturalist:{photo['id']}",
                url,
                f"https://www.inaturalist.org/observations/{observation['id']}",
                author=author,
                licence=licence,
                licence_url=licences.address(licence, version=LICENCE_VERSION),
                attribution=attribution,
            )
    return None


def _credit(photo: dict[str, Any], user: dict[str, Any], licence: str) -> tuple[str, str]:
    """The author and the credit line. A CC0 photo's own line names nobody."""
    line = photo.get("attribution") or ""
    if named := re.match(r"\(c\) (.+), (some|all|no) rights", line):
        return named[1], line
    observer = (user.get("name") or "").strip() or user.get("login") or ""
    return observer, f"{observer}, {licence}" if observer else ""


SERVICE = Service(
    name="inaturalist",
    label="iNaturalist",
    most=100_000,
    page=page,
    downloads=DOWNLOADS,
    hosts=HOSTS,
)
