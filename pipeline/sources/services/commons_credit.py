"""A Commons file's credit, from the HTML that its uploader wrote."""

import re
from typing import Any, NamedTuple

from pipeline.sources.services import licences
from pipeline.sources.services.markup import visible_text

OWN_WORK = re.compile(
    r"\(?\b((my )?own (work|photo(graph)?)|self[- ](made|photographed|published work)"
    r"|eigenes werk|travail personnel|trabajo propio|opera propria|eigen werk)\b\)?( by\b)?",
    re.I,
)
# `Credit` says where a file came from. Only sometimes is that somebody.
NOBODY = re.compile(r"int-own-work|https?://|transferred from|\.(jpe?g|png|tiff?)\b", re.I)


class Credit(NamedTuple):
    author: str
    licence: str
    licence_url: str
    attribution: str


def read_credit(metadata: dict[str, Any]) -> Credit:
    def markup(name: str) -> str:
        return str((metadata.get(name) or {}).get("value") or "")

    def text(name: str) -> str:
        return visible_text(markup(name))

    author = _name(text("Artist")) or _name(text("Attribution"))
    is_a_name = not (NOBODY.search(markup("Credit")) or OWN_WORK.search(text("Credit")))
    licence = text("LicenseShortName")
    return Credit(
        author=author or (text("Credit") if is_a_name else ""),
        licence=licence,
        licence_url=re.sub("^//", "https://", text("LicenseUrl")) or licences.address(licence),
        attribution=text("Attribution"),
    )


def _name(text: str) -> str:
    """“Ann” of “Own work by Ann”, and nothing of “Own work”."""
    rest, found = OWN_WORK.subn("", text)
    return " ".join(rest.split()).strip(" .,;:-–") if found else text
