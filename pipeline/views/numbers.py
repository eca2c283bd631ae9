"""Numbers in addresses and in fields that no form checks."""

from django.http import Http404, HttpRequest, QueryDict
from django.utils.deprecation import MiddlewareMixin

MOST_DIGITS = 18  # so that it fits the database's integers


def number(text: str) -> int:
    """0 for anything but a whole number."""
    return int(text) if text.isdecimal() and len(text) <= MOST_DIGITS else 0


def chosen_ids(sent: QueryDict, name: str = "photo") -> list[int]:
    """The ids of the things that were ticked on a page."""
    return list(filter(None, map(number, sent.getlist(name))))


class HugeNumberMiddleware(MiddlewareMixin):
    """No row has an id that the database cannot hold, but SQLite will not even look for one."""

    def process_exception(self, request: HttpRequest, error: Exception) -> None:
        if isinstance(error, OverflowError) and "SQLite INTEGER" in str(error):
            raise Http404
