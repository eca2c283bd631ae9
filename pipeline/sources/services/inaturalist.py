"""iNaturalist's research-grade observations of a taxon."""

import re
from typing import Any

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.services.base import REPEATING, Cursor, Page, Search, Service, result
from pipeline.sources.web.client import Client, RateLimit
from pipeline.sources.web.transport import Reply, Unavailable

API = "https://api.inaturalist.org/v1"
CALLS = RateLimit("iNaturalist", concurrent=1, interval=1)
# It may block for good an address that takes over 5 GB in an hour.
DOWNLOADS = RateLimit("iNaturalist photos", concurrent=4, bytes_per_second=4.5e9 / 3600)
HOSTS = ("inaturalist.org", "inaturalist-open-data.s3.amazonaws.com")
PAGE_SIZE = 200
OPEN_LICENCES = ("cc0", "cc-by", "cc-by-sa")


def page(client: Client, search: Search, cursor: Cursor) -> Page:
    api = client.mirrors.get("inaturalist", API)
    if not cursor:
        taxa = client.ask(f"{api}/taxa", {"q": search.words}, CALLS, lambda a, _: a["results"])
        return Page([], {"taxon_id": _best_taxon(taxa, search.words), "id_above": 0})

    def read(answer: Any, reply: Reply) -> Page:
        observations = answer["results"]
        found = [entry for each in observations if (entry := _entry(each, search.any_licence))]
        last = max((int(each["id"]) for each in observations), default=None)
        if last is not None and last <= cursor["id_above"]:
            raise Unavailable(REPEATING)
        return Page(found, None if last is None else cursor | {"id_above": last})

    query = {"quality_grade": "research", "per_page": PAGE_SIZE, "order_by": "id", "order": "asc"}
    licences = (
        {"photos": "true"} if search.any_licence else {"photo_license": ",".join(OPEN_LICENCES)}
    )
    return client.ask(f"{api}/observations", {**query, **licences, **cursor}, CALLS, read)


def _best_taxon(taxa: list[dict[str, Any]], words: str) -> int:
    if not taxa:
        raise UserError(f"iNaturalist knows no living thing called “{words}”; try another name.")
    names = ("name", "preferred_common_name")
    exact = [t for t in taxa if words.casefold() in (str(t.get(n)).casefold() for n in names)]
    return (exact or taxa)[0]["id"]


def _entry(observation: dict[str, Any], any_licence: bool) -> Entry | None:
    """Its first usable photo only: the others show the same creature at the same moment."""
    for photo in observation.get("photos") or []:
        code = (photo.get("license_code") or "").lower()
        if photo.get("url") and (any_licence or code in OPEN_LICENCES):
            author = re.match(r"\(c\) (.+), (some|all) rights", photo.get("attribution") or "")
            return result(
                f"inaturalist:{photo['id']}",
                re.sub(r"/square(\.?\w*)(\?.*)?$", r"/medium\1\2", photo["url"]),
                f"https://www.inaturalist.org/observations/{observation['id']}",
                author[1] if author else photo.get("attribution"),
                code.upper().replace("CC-", "CC ") or "All rights reserved",
            )
    return None


SERVICE = Service(
    name="inaturalist",
    label="iNaturalist",
    most=100_000,
    page=page,
    downloads=DOWNLOADS,
    hosts=HOSTS,
)
