"""Parts of rater pages. Hundreds of people get the same ones, so each is rendered once."""

from itertools import groupby

from django import template
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from evaluation.languages import cached_for_each_wording, spoken
from evaluation.languages.texts import TEXTS
from evaluation.languages.texts.text import KEY
from evaluation.languages.words import direction_of
from evaluation.models import StudyCategory

register = template.Library()


@register.simple_tag
def say(name: str, **values: object) -> str:
    return markup(name, *values.items())


@cached_for_each_wording
def markup(name: str, *values: tuple[str, object]) -> SafeString:
    """Whoever worded it, a text is escaped. Only the keys that it names are drawn."""
    html = escape(spoken().say(name, **dict(values)))
    return mark_safe(KEY.sub(r"<kbd>\1</kbd>", html)) if TEXTS[name].has_keys else html


@register.simple_tag
def language_attributes() -> SafeString:
    language = spoken().language
    return mark_safe(f'lang="{language.code}" dir="{language.direction}"')


@register.simple_tag
def script_texts() -> SafeString:
    """For words.js."""
    return mark_safe(f'<script type="application/json" id="texts">{spoken().for_scripts}</script>')


@register.filter
def called(category: StudyCategory) -> str:
    return spoken().category(category)


@register.filter
def isolated(text: str) -> str:
    """An admin's words, which may run the other way from the page."""
    return spoken().set_in(text)


@register.filter
@cached_for_each_wording
def prose(text: str, category: str = "{category}") -> SafeString:
    """A consent or instructions as paragraphs, and as a list where lines start with "- "."""
    words = spoken()
    text, category = words.stored(text), words.set_in(category)
    lines = filter(None, map(str.strip, text.splitlines()))
    blocks = []
    for listed, group in groupby(lines, lambda line: line.startswith("- ")):
        texts = [[line.removeprefix("- ").replace("{category}", category)] for line in group]
        html = format_html_join("", "<li>{}</li>" if listed else "<p>{}</p>", texts)
        blocks.append(format_html("<ul>{}</ul>", html) if listed else html)
    whole = mark_safe("".join(blocks))
    if (direction := direction_of(text)) in ("", words.language.direction):
        return whole
    return format_html('<div dir="{}">{}</div>', direction, whole)
