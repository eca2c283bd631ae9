"""Names that users give, and when two of them are the same."""

import re
import unicodedata

from pipeline.errors import UserError

ALL_CATEGORIES = "(all)"
LONGEST_CATEGORY = 200
UNSTORABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


def storable(text: str) -> str:
    """Text that any database accepts: no NUL, and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    data = UNSTORABLE.sub("", text).encode(errors="surrogateescape")
    return data.decode(errors="backslashreplace")


def plain_name(text: str) -> str:
    """One form for names that look alike: accents composed, and spaces single and ordinary."""
    return " ".join(unicodedata.normalize("NFC", storable(text)).split())


def category_name(text: str) -> str:
    name = plain_name(text)
    if not name or len(name) > LONGEST_CATEGORY or name == "(all)":
        raise UserError(
            f"“{name[:40]}” cannot name a category; "
            f"use 1 to {LONGEST_CATEGORY} characters, other than “(all)”."
        )
    return name
