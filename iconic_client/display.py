"""HTML for notebooks. Whatever comes from the site is text in it, never markup."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape


def text(value: object) -> str:
    # Jupyter would typeset what lies between two dollar signs in one element.
    return escape(str(value)).replace("$", "<span>$</span>")


def link(address: str) -> str:
    if not address.startswith(("http://", "https://")):
        return text(address)
    return f'<a href="{escape(address)}" target="_blank" rel="noopener">{text(address)}</a>'


def figure(picture: bytes, content_type: str, caption: str = "", height: int = 160) -> str:
    """The picture is in the notebook itself, so it needs no token and outlasts the site."""
    source = f"data:{escape(content_type)};base64,{b64encode(picture).decode()}"
    return (
        '<figure style="display:inline-block;vertical-align:top;margin:0 8px 8px 0">'
        f'<img src="{source}" alt="{escape(caption)}" style="max-height:{height}px">'
        f'<figcaption style="font-size:smaller">{text(caption)}</figcaption></figure>'
    )


def facts(title: str, rows: Mapping[str, object]) -> str:
    """A heading and a table, without the rows that are empty."""
    cell = '<{0} style="text-align:left">{1}</{0}>'.format
    body = "".join(
        f"<tr>{cell('th', text(name))}{cell('td', link(str(value)))}</tr>"
        for name, value in rows.items()
        if value not in (None, "")
    )
    return f"<strong>{text(title)}</strong><table>{body}</table>"
