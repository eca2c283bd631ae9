"""A page of tiles. Hundreds of people get the same one, so it is rendered once."""

from django import template
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from evaluation.languages import cached_for_each_wording

register = template.Library()


@register.simple_tag
def tiles(page: str, count: int, ticked: list[str]) -> SafeString:
    """A checkbox for each position. Nothing in it depends on which photo stands there."""
    return mark_safe(blank_tiles(count, frozenset(ticked)).replace("PAGE/", escape(page)))


@cached_for_each_wording
def blank_tiles(count: int, ticked: frozenset[str]) -> str:
    positions = [str(position) for position in range(1, count + 1)]
    return render_to_string(
        "evaluation/kinds/grid/tiles.html", {"positions": positions, "ticked": ticked}
    )
