"""Which licences are open, and where their terms are, by the short names that services use."""

import re

_VERSION = r"( v?\d(\.\d)?\+?)?"
_CREATIVE_COMMONS = re.compile(r"cc (by(?: nc)?(?: sa| nd)?)(?: (\d\.\d))?(?: (?!n[cd]$)([a-z]+))?")
# Besides CC BY and CC BY-SA. Each allows commercial use and changes.
_OTHER_OPEN = re.compile(
    "|".join(
        [
            r"cc0( 1\.0)?|cc zero|public domain( mark)?( 1\.0)?|pdm( owner)?|pd( .+)?",
            r"no (known copyright )?restrictions|copyrighted free use|attribution",
            rf"(gfdl|[al]?gpl|fal|odbl|ogl|apache( license)?|bsd|mit|mpl){_VERSION}",
            r"free art license|licence ouverte|godl india|kogl type 1",
        ]
    )
)


def is_open(licence: str) -> bool:
    """Only a licence that is known to be: an unknown or missing one is not."""
    name = _plain(licence)
    if parts := _CREATIVE_COMMONS.fullmatch(name):
        return parts[1] in ("by", "by sa")
    return bool(_OTHER_OPEN.fullmatch(name))


def address(licence: str, version: str = "") -> str:
    """Of a Creative Commons licence, or "". `version` is for a name that gives none."""
    name = _plain(licence)
    if name == "cc0":
        return "https://creativecommons.org/publicdomain/zero/1.0/"
    parts = _CREATIVE_COMMONS.fullmatch(name)
    if not parts or not (version := parts[2] or version):
        return ""
    port = parts[3] if parts[3] and len(parts[3]) <= len("igo") else ""  # and not “migrated”
    path = filter(None, [parts[1].replace(" ", "-"), version, port])
    return f"https://creativecommons.org/licenses/{'/'.join(path)}/"


def _plain(licence: str) -> str:
    return " ".join(licence.lower().replace("-", " ").split())
