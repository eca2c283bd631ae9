"""Running methods, and what they pick."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from iconic_client.choices import Names, chosen, gallery, id_of, ids_of
from iconic_client.connection import Connection, Part
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath
from iconic_client.frames import frame_of, is_frame
from iconic_client.jobs import Job, wait_for
from iconic_client.search import embed
from iconic_client.sources import Sending

if TYPE_CHECKING:
    import pandas as pd


class Run(Job):
    """One method's work on one category."""

    def picks(self) -> "pd.DataFrame":
        return gallery(self._connection.table("exports/picks", run=self.id), self._connection)

    def ranking(self) -> "pd.DataFrame":
        """Every photo that it ranked, with its score and box."""
        return self._connection.table("exports/ranking", run=self.id)

    def delete(self) -> None:
        Job(self._connection, self._connection.delete(f"runs/{self.id}")).wait()

    def _repr_html_(self) -> str:
        return RunList([self])._repr_html_()


class RunList(list[Run]):
    """A notebook shows their picks."""

    def wait(self, timeout: float | None = None) -> Self:
        wait_for(self, timeout)
        return self

    def picks(self) -> "pd.DataFrame":
        picks = _joined(run.picks() for run in self)
        by_category = picks.sort_values("category", kind="stable", ignore_index=True)
        return gallery(by_category, self[0]._connection)

    def ranking(self) -> "pd.DataFrame":
        return _joined(run.ranking() for run in self)

    def _repr_html_(self) -> str:
        if unfinished := [run for run in self if run.status != "done"]:
            return "".join(map(Job._repr_html_, unfinished[:10]))
        return str(self.picks()._repr_html_())


def _joined(frames: Iterable["pd.DataFrame"]) -> "pd.DataFrame":
    import pandas as pd

    every = list(frames)
    return pd.concat([one for one in every if len(one)] or every, ignore_index=True)


def _runs(connection: Connection, states: Iterable[dict[str, Any]]) -> RunList:
    return RunList(Run(connection, state) for state in states)


class Runs(Part):
    def methods(self) -> "pd.DataFrame":
        """Best first, with the weights that each would have to download."""
        columns = ("name", "summary", "default", "download", "fault")
        return frame_of(self._connection.get("methods"), columns)

    def parameters(self) -> "pd.DataFrame":
        methods = self._connection.get("methods")
        return frame_of({"method": one["name"], **p} for one in methods for p in one["parameters"])

    def run(
        self,
        *methods: str | Iterable[str],
        categories: Names = None,
        seed: int = 0,
        wait: bool = True,
        **parameters: float | str | None,
    ) -> RunList:
        """Run these methods, or the default ones, on these categories, or on all of your own.

        Where a method's latest run had the same photos, parameters and seed, that one is given.
        """
        if "category" in parameters and categories is None:  # as the other methods call it
            categories = cast(Names, parameters.pop("category"))
        names = [name for given in methods for name in chosen(given)]
        body = {"methods": names, "categories": chosen(categories), "parameters": parameters}
        runs = _runs(self._connection, self._connection.post("runs", body | {"seed": seed}))
        return runs.wait() if wait else runs

    def runs(self, method: str | None = None, category: str | None = None) -> "pd.DataFrame":
        columns = ("id", "category", "method", "status", "seed", "version", "created", "error")
        return frame_of(self._connection.items("runs", method=method, category=category), columns)

    def get_run(self, id: int) -> Run:
        self._connection.get(f"runs/{id}")  # refuses other jobs
        return Run(self._connection, self._connection.get(f"jobs/{id}"))

    def add_picks(
        self,
        source: "AnyPath | pd.DataFrame",
        *,
        picks: int = 100,
        encoding: str = "",
        folder: AnyPath = ".",
    ) -> RunList:
        """Add your own method's picks, as `iconic upload` would.

        `source` is a table or data frame of `category,method,file` and optionally `rank`, or a
        folder or zip of `method/category/photo`. A data frame's paths start at `folder`.
        """
        sending = Sending(self._connection, "picks", encoding)
        if isinstance(source, str | os.PathLike):
            fields = sending.path(source)
        elif is_frame(source):
            fields = sending.frame(source, folder)
        else:
            raise IconicError(f"Give a path or a data frame, not {type(source).__name__}.")
        job = Job(self._connection, self._connection.post("picks", fields | {"picks": picks}))
        states = (self._connection.get(f"jobs/{id}") for id in job.wait().result["runs"])
        return _runs(self._connection, states)

    def picks(self, method: Names = None, category: Names = None) -> "pd.DataFrame":
        """Of each method's latest run. A notebook shows them as pictures."""
        return gallery(self._table("picks", method, category), self._connection)

    def ranking(self, method: Names = None, category: Names = None) -> "pd.DataFrame":
        """Every photo that each method's latest run ranked, with its score and box."""
        return self._table("ranking", method, category)

    def shortlist(self, category: Names = None) -> "pd.DataFrame":
        return gallery(self._table("shortlist", None, category), self._connection)

    def _table(self, name: str, method: Names, category: Names) -> "pd.DataFrame":
        query = {"method": chosen(method), "category": chosen(category)}
        return self._connection.table(f"exports/{name}", **query)

    def keep(self, photo: Any, place: int | None = None) -> None:
        """Put it on its category's shortlist, at this place from 1 if one is given."""
        self._connection.post(
            f"photos/{id_of(photo)}/shortlist", {"action": "keep", "place": place}
        )

    def veto(self, photos: Any) -> None:
        for id in ids_of(photos):
            self._connection.post(f"photos/{id}/shortlist", {"action": "veto"})

    def undecide(self, photos: Any) -> None:
        """Take back `keep` or `veto`."""
        for id in ids_of(photos):
            for action in ("unveto", "release"):
                self._connection.post(f"photos/{id}/shortlist", {"action": action})

    def export(
        self,
        name: Literal["photos", "picks", "shortlist", "ranking", "embeddings"],
        to: AnyPath,
        *,
        method: Names = None,
        category: Names = None,
        network: str | None = None,
    ) -> Path:
        """Write what `iconic export NAME -o FILE` would, to a .csv, .zip or .npz."""
        format, names = Path(to).suffix.lower().lstrip("."), chosen(category)
        if format not in ("csv", "zip", "npz"):
            raise IconicError(f"Name a file that ends in .csv, .zip or .npz, not “{to}”.")
        if name == "embeddings":
            embed(self._connection, names, network or "siglip")
        query = {"method": chosen(method), "category": names, "network": network}
        return self._connection.save(f"exports/{name}", to, format=format, **query)
