from functools import cache

from django.contrib.staticfiles.storage import StaticFilesStorage


class StaticFiles(StaticFilesStorage):
    """Works out each file's address once, rather than five times for every rater's page."""

    def __init__(self) -> None:
        super().__init__()
        self.url = cache(super().url)  # type: ignore[method-assign]
