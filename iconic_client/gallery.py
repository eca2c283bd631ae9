"""Tables of photos that a notebook shows as pictures. Importing this imports pandas."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from iconic_client import display
from iconic_client.connection import Connection
from iconic_client.errors import IconicError, Unreachable

MOST_PICTURES, MOST_LISTS = 60, 12  # each is kept in the notebook's file
HEIGHT = 110


class Gallery(pd.DataFrame):
    """A data frame like any other. Those made from it are plain, and so is its pickle."""

    _connection: Connection
    _most: int

    @classmethod
    def of(
        cls, frame: pd.DataFrame, connection: Connection, most: int = MOST_PICTURES
    ) -> "Gallery":
        if "photo_id" not in frame.columns:
            raise IconicError("The data frame has no column photo_id; keep that one.")
        gallery = cls(frame)
        gallery.__dict__.update(_connection=connection, _most=most)
        return gallery

    def __reduce__(self) -> Any:
        return pd.DataFrame, (pd.DataFrame(self),)

    def _repr_html_(self) -> str | None:
        try:
            return self._pictures() if len(self) else super()._repr_html_()
        except (IconicError, LookupError):  # the site has ended, or the column has been dropped
            return super()._repr_html_()

    def _pictures(self) -> str:
        # Picks come in a list for each category and method; matches come in one.
        keys = ["category", "method"] if {"category", "method"} <= set(self.columns) else []
        lists = list(self.groupby(keys, sort=False)) if keys else [((), self)]
        if self._most <= MOST_PICTURES:
            lists = lists[:MOST_LISTS]
        parts, shown = [], 0
        with ThreadPoolExecutor(4) as pool:
            for names, rows in lists:
                records = rows.head(max(self._most // len(lists), 1)).to_dict("records")
                heading = f"<p><strong>{display.text(', '.join(map(str, names)))}</strong></p>"
                figures = "".join(pool.map(self._figure, records))
                parts.append(f"{heading if names else ''}<div>{figures}</div>")
                shown += len(records)
        if shown < len(self):
            more = f"{shown:,} of {len(self):,} rows. site.show(frame, most=…) shows more."
            parts.append(f"<p><small>{more}</small></p>")
        return "".join(parts)

    def _figure(self, row: dict[Any, Any]) -> str:
        caption = str(row.get("source", row["photo_id"])).rpartition("/")[2][-24:]
        try:
            picture = self._connection.fetch(f"photos/{row['photo_id']}/file", size="small")
        except Unreachable:
            raise
        except IconicError as error:
            return f"<span>{display.text(f'{caption}: {error}')}</span> "
        return display.figure(picture, "image/jpeg", caption, HEIGHT)
