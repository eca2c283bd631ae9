"""Finding photos by words or likeness, and the vectors that this uses."""

from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal

from iconic_client.choices import Names, chosen, gallery, id_of
from iconic_client.connection import Connection, Part
from iconic_client.errors import IconicError
from iconic_client.frames import frame_of
from iconic_client.jobs import Job, wait_for
from iconic_client.progress import say

if TYPE_CHECKING:
    import pandas as pd

Network = Literal["siglip", "dinov2"]

UNPREPARED = ("not_looked_at", "no_weights")


class Search(Part):
    def find(self, words: str, category: str | None = None, count: int = 20) -> "pd.DataFrame":
        """The best matches. From a score of 0.5 on, one more likely shows the words than not."""
        return self._search("find", {"category": category}, words=words, count=count)

    def like(self, photo: Any, category: str | None = None, count: int = 20) -> "pd.DataFrame":
        """The photos that are most like this one."""
        look = {"category": category, "like": id_of(photo)}
        return self._search(f"photos/{look['like']}/like", look, count=count)

    def _search(self, path: str, look: dict[str, Any], **query: Any) -> "pd.DataFrame":
        found, query = None, {**query, "category": look["category"]}
        try:
            found = self._connection.get(path, **query)
        except IconicError as error:
            if error.code not in UNPREPARED:
                raise
        if not found or found["left_out"]:
            if started := _prepare(self._connection, "looks", look):
                Job(self._connection, started["job"]).wait()
            found = self._connection.get(path, **query)
        if count := found["left_out"]:
            say(f"Left out {count:,} photos that have not been looked at yet.")
        say(found["doubt"])
        columns = ("category", "source", "score", "photo_id")
        return gallery(frame_of(found["matches"], columns), self._connection)

    def save_matches(
        self, words: str, name: str = "", *, category: str | None = None, most: int | None = None
    ) -> Job:
        """Make a new category of the photos that likely show these words."""
        body = {"words": words, "name": name, "category": category, "most": most}
        job = Job(self._connection, self._connection.post("find/save", body)).wait()
        if not job.result["categories"]:
            raise IconicError(" ".join(job.report))
        return job

    def embeddings(self, category: Names = None, network: Network = "siglip") -> "pd.DataFrame":
        """A vector of length 1 for each photo, indexed by category, source and photo_id."""
        import numpy as np
        import pandas as pd

        names = chosen(category)
        embed(self._connection, names, network)
        query = {"format": "npz", "category": names, "network": network}
        with np.load(BytesIO(self._connection.fetch("exports/embeddings", **query))) as arrays:
            say(*arrays["notices"])
            labels = ["category", "source", "photo_id"]
            rows = pd.MultiIndex.from_arrays([arrays[name] for name in labels], names=labels)
            return pd.DataFrame(arrays["embeddings"], rows, copy=False)


def embed(connection: Connection, categories: list[str], network: str) -> None:
    """Have the site make the embeddings that are missing."""
    if started := _prepare(
        connection, "embeddings", {"categories": categories, "network": network}
    ):
        wait_for([Job(connection, job) for job in started["jobs"]])


def _prepare(connection: Connection, path: str, body: dict[str, Any]) -> dict[str, Any] | None:
    """None for a researcher, who gets what there is."""
    try:
        started: dict[str, Any] = connection.post(path, body)
    except IconicError as error:
        if error.status == 403:
            return None
        raise
    say(started["cost"])
    return started
