"""Parts of rater pages. Hundreds of people get the same ones, so each is rendered once."""

from functools import lru_cache
from itertools import groupby

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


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
