"""Parts of rater pages. Hundreds of people get the same ones, so each is rendered once."""

from functools import lru_cache
from itertools import groupby

from django import template
from django.template.loader import render_to_string
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.simple_tag
def tiles(page: str, count: int, ticked: list[str]) -> SafeString:
    """A checkbox for each position. Nothing in it depends on which photo stands there."""
    return mark_safe(blank_tiles(count, frozenset(ticked)).replace("PAGE/", escape(page)))


@lru_cache(maxsize=128)
def blank_tiles(count: int, ticked: frozenset[str]) -> str:
    positions = [str(position) for position in range(1, count + 1)]
    return render_to_string(
        "evaluation/kinds/grid/tiles.html", {"positions": positions, "ticked": ticked}
    )


@register.filter
@lru_cache(maxsize=512)
def prose(text: str, category: str = "{category}") -> SafeString:
    """An admin's plain text as paragraphs, and as a list where lines start with "- "."""
    lines = filter(None, map(str.strip, text.splitlines()))
    blocks = []
    for listed, group in groupby(lines, lambda line: line.startswith("- ")):
        texts = [[line.removeprefix("- ").replace("{category}", category)] for line in group]
        html = format_html_join("", "<li>{}</li>" if listed else "<p>{}</p>", texts)
        blocks.append(format_html("<ul>{}</ul>", html) if listed else html)
    return mark_safe("".join(blocks))
