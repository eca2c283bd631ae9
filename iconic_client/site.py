"""`Iconic`: a running site, or a private one."""

import os
import re
from pathlib import Path
from typing import Self

from iconic_client import display
from iconic_client.connection import Connection, Secret
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath
from iconic_client.jobs import Jobs
from iconic_client.photos import Photos
from iconic_client.private import PrivateSite, private_site
from iconic_client.runs import Runs
from iconic_client.studies import Studies


class Iconic(Photos, Runs, Jobs, Studies):
    """A running site, given its address and a token, or a private one, given a data folder.

    A private site ends with this program, or at `close`. It keeps its `port` from one start to
    the next if that is free, so raters' links go on working.
    """

    def __init__(self, site: AnyPath, token: str | None = None, *, port: int | None = None) -> None:
        token = None if token is None else Secret(token)
        self._private: PrivateSite | None = None
        self._connection = Connection()
        if token is not None:
            if port:
                raise IconicError("Put a running site's port in its address.")
            self._connection.point_at(os.fspath(site), token)
            self._connection.get("me")
        elif isinstance(site, str) and re.match(r"\w+://|[\w.-]+:\d+/?$", site):
            raise IconicError(
                "A running site needs token=…; make one under Account, or with `iconic token`."
            )
        elif not os.fspath(site).strip():
            raise IconicError("Give a site's address, or a data folder.")
        else:
            self._private = private_site(Path(site), port)
            self._connection = self._private.connection

    @property
    def url(self) -> str:
        return self._connection.url

    def login_link(self) -> str:
        """A single-use link to a private site's pages."""
        if not self._private:
            raise IconicError(f"Only a private site gives login links; log in at {self.url}.")
        return self._private.login_link()

    def close(self) -> None:
        """End a private site. Its data stays in its folder."""
        if self._private:
            self._private.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Iconic({str(self._private.folder) if self._private else self.url!r})"

    def _repr_html_(self) -> str:
        folder = self._private and self._private.folder
        return display.facts("Iconic", {"Address": self.url, "Data folder": folder})
