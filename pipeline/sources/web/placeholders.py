"""Telling a redirect to a host's “photo unavailable” picture from a photo that has moved."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

import numpy as np
from urllib3.util import parse_url

from pipeline.vision.decode import decode

_NOTICE = (
    "unavailable|notavailable|nolongeravailable|notfound|doesnotexist|removed|deleted|missing"
    "|expired|gone|placeholder|nohotlink(?:ing)?|hotlink(?:ing)?|no(?:image|img|photo|picture|pic)"
    "|copyrightinfringement|mediahidden"
)
_FILLER = (
    "photo|image|img|picture|pic|file|media|content|video|thumb(?:nail)?|default|error|sorry|this"
    "|is|was|hasbeen|available|found|square|small|medium|large|original|big|en|us|404"
)
# A whole name, so not “missing-cat”. The last letter is a size, as in “photo_unavailable_l”.
NOTICE_NAME = re.compile(f"(?:{_FILLER})*(?:{_NOTICE})(?:{_NOTICE}|{_FILLER})*[a-z]?")
# Words that real photos' addresses hold too, so that the picture must bear them out.
HINT = re.compile(rf"(?:{_FILLER})*(?:{_NOTICE}|errors?|blocked|blank|spacer)(?:{_FILLER})*")
STATUS_NAMES = ("403", "404", "410")
# A picture with this share of its pixels in one shade is a card with a message on it, or might be.
CARD_SHARE = 0.7
# This many links with other names end at one photo only if it stands in for them.
TOO_MANY_LINKS = 3


def is_renamed(link: str, target: str) -> bool:
    """Whether a redirect dropped the file's name, which a move to another host or folder keeps."""
    return _path(link).stem != _path(target).stem


def is_placeholder(link: str, target: str, data: bytes) -> bool:
    """Judge one redirect: by its target's name, or by a card where a photo was promised."""
    asked, got = _path(link), _path(target)
    renamed = is_renamed(link, target)
    if renamed and NOTICE_NAME.fullmatch(_letters(got.stem)):
        return True
    is_drawn = asked.suffix in (".jpg", ".jpeg") and data.startswith((b"\x89PNG", b"GIF8"))
    return bool((renamed and is_drawn) or _hints(got) - _hints(asked)) and is_card(data)


def is_shared_placeholder(links: int, data: bytes) -> bool:
    """Judge a picture by how many links were redirected to it under another name."""
    return links >= TOO_MANY_LINKS or (links > 1 and is_card(data))


def is_card(data: bytes) -> bool:
    shades = np.bincount(np.asarray(decode(data, 128).convert("L")).ravel(), minlength=256)
    return bool(np.convolve(shades, np.ones(3)).max() >= CARD_SHARE * shades.sum())


def _hints(path: PurePosixPath) -> set[str]:
    parts = [*path.parent.parts, path.stem, *re.split(r"[\W_]", path.stem)]
    hints = {part for part in parts if HINT.fullmatch(_letters(part))}
    return hints | {path.stem} if path.stem in STATUS_NAMES else hints


def _letters(name: str) -> str:
    """Without separators, or a size such as 500x375."""
    return re.sub(r"\d+x\d+|@\dx|[\W_]", "", name)


def _path(url: str) -> PurePosixPath:
    return PurePosixPath(unquote(parse_url(url).path or "").lower())
