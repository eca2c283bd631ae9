"""Listing, changing, merging and deleting categories."""

from typing import TYPE_CHECKING, Any

from iconic_client.connection import Part
from iconic_client.errors import IconicError
from iconic_client.frames import frame_of
from iconic_client.jobs import Job, wait_for

if TYPE_CHECKING:
    import pandas as pd


class Categories(Part):
    def categories(self) -> "pd.DataFrame":
        columns = ("name", "pool_size", "description", "group", "shortlist_size", "is_sample")
        return frame_of(self._connection.items("categories"), columns)

    def change_category(
        self,
        category: str,
        *,
        name: str | None = None,
        description: str | None = None,
        group: str | None = None,
        shortlist_size: int | None = None,
    ) -> None:
        wording = {"name": name, "description": description, "group": group}
        changes = wording | {"shortlist_size": shortlist_size}
        self._connection.patch(f"categories/{self._id(category)}", changes)

    def merge_category(self, category: str, into: str) -> None:
        path = f"categories/{self._id(category)}/merge"
        self._finish(self._connection.post(path, {"into": self._id(into)}))

    def delete_category(self, category: str) -> None:
        self._finish(self._connection.delete(f"categories/{self._id(category)}"))

    def _id(self, category: str) -> int:
        if not (isinstance(category, str) and category.strip()):  # which would list them all
            raise IconicError(f"Give a category's name, not {category!r}.")
        return self._connection.get("categories", name=category)["items"][0]["id"]

    def _finish(self, *jobs: dict[str, Any]) -> None:
        wait_for([Job(self._connection, job) for job in jobs])
