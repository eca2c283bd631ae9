"""Whose words the request in hand uses. Outside a rater's request they are plain English.

Django's own language is never switched, so numbers, addresses and staff pages cannot follow it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from evaluation.languages.offered import ENGLISH
from evaluation.languages.words import Words, words_in, words_of

if TYPE_CHECKING:
    from evaluation.models import Study

F = TypeVar("F", bound=Callable[..., Any])


class Visit:
    """One request for a rater's page. It has no words until its study has been found."""

    words: Words | None = None


current: ContextVar[Visit | None] = ContextVar("visit", default=None)


@contextmanager
def visiting(words: Words | None = None) -> Iterator[Visit]:
    visit = Visit()
    visit.words = words
    token = current.set(visit)
    try:
        yield visit
    finally:
        current.reset(token)


def speak(study: "Study") -> None:
    """Use the study's words for the rest of the visit, if there is one."""
    if visit := current.get():
        visit.words = words_of(study)


def spoken() -> Words:
    visit = current.get()
    return (visit and visit.words) or words_in(ENGLISH.code)


def say(name: str, /, **values: object) -> str:
    return spoken().say(name, **values)


def cached_for_each_wording(render: F) -> F:
    """For a part of a page that many raters get, and that holds text."""
    cached = lru_cache(maxsize=1024)(lambda words, *arguments: render(*arguments))
    return cast(F, wraps(render)(lambda *arguments: cached(spoken(), *arguments)))
