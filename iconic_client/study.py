"""One study: running it, and reading its results."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import quote

from iconic_client import display, uploads
from iconic_client.charts import Chart
from iconic_client.connection import Connection
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath, is_folder
from iconic_client.frames import frame_of
from iconic_client.jobs import Job
from iconic_client.progress import bar, say
from iconic_client.sources import table_file

if TYPE_CHECKING:
    import pandas as pd

Split = str | Sequence[float] | bool

OTHER_NAMES = {"raters": "quota", "pages": "pages_per_rater"}  # as when a study is made
RATERS = ("rater", "participant", "state", "pages", "seconds", "flags", "excluded", "reason")
SIMULATED = "Simulated raters, not people."


@dataclass(frozen=True)
class Progress:
    state: Literal["done", "waiting", "stuck"]
    remark: str  # why it is stuck, paused or short of answers
    answered: int  # pages
    wanted: int | None  # None where the answers decide that
    active: int  # raters
    finished: int
    dropouts: int
    excluded: int
    median: float | None  # seconds a page


@dataclass(frozen=True, repr=False)
class Verdict:
    sentences: list[str]
    has_leader: bool
    simulated: bool

    def __repr__(self) -> str:
        said = self.sentences or ["There is no verdict: no answers yet, or nothing to test."]
        return " ".join([SIMULATED, *said] if self.simulated else said)

    def _repr_html_(self) -> str:
        return f"<p>{display.text(self)}</p>"


class Study:
    """Whatever can change, such as `status` or `link`, is asked of the site each time."""

    def __init__(self, connection: Connection, id: int) -> None:
        self._connection, self._path = connection, f"studies/{id}"
        self.id = id
        facts = self._facts()
        self.kind: str = facts["kind"]
        self.simulated: bool = facts["simulated"]

    def _facts(self) -> dict[str, Any]:
        facts = self._connection.get(self._path)
        self._name: str = facts["name"]
        return facts

    @property
    def name(self) -> str:
        return self._facts()["name"]

    @property
    def status(self) -> Literal["draft", "open", "paused", "closed"]:
        return self._facts()["status"]

    @property
    def link(self) -> str | None:
        """What raters open. None for a researcher, by invitation, and where nobody can join."""
        return self._facts()["link"]

    @property
    def page(self) -> str:
        """Its address for staff."""
        return self._facts()["page"]

    @property
    def settings(self) -> dict[str, Any]:
        return self._facts()["settings"]

    # Running it

    def configure(self, **settings: Any) -> Self:
        """Change any of `settings`. Most are fixed once the study has been opened."""
        changes = {OTHER_NAMES.get(name, name): value for name, value in settings.items()}
        self._connection.patch(self._path, changes)
        return self

    def open(self) -> Self:
        return self._post("status", change="open")

    def pause(self) -> Self:
        return self._post("status", change="pause")

    def close(self, *, wind_down: bool = False) -> Self:
        """With `wind_down`, the pages in raters' hands still count."""
        return self._post("status", change="wind-down" if wind_down else "close")

    def raise_quota(self, raters: int) -> Self:
        return self._post("quota", raters=raters)

    def set_targets(self, *, precision: float | None = None, recall: float | None = None) -> Self:
        """What a clean-up of a whole pool must prove."""
        return self._post("targets", precision=precision, recall=recall)

    def _post(self, what: str, **body: Any) -> Self:
        say(*self._connection.post(f"{self._path}/{what}", body).get("notices", ()))
        return self

    def delete(self) -> None:
        """With all its answers. One that is running must be closed first."""
        self._connection.delete(self._path)

    def prepare(self) -> Self:
        """Wait until a whole pool's model is ready, taking that up again if it was stopped."""
        if id := self._facts()["preparing"]:
            Job(self._connection, self._connection.post(f"jobs/{id}/retry", {})).wait()
        return self

    def progress(self) -> Progress:
        now = self._connection.get(f"{self._path}/progress")
        return Progress(**{field.name: now[field.name] for field in fields(Progress)})

    def wait(self, timeout: float | None = None) -> Self:
        """Return once it has all its answers or is closed. Interrupting this leaves it running.

        Raises IconicError if no more answers can come, and TimeoutError after `timeout` seconds.
        """
        began, said = time.monotonic(), ""
        with bar(self._name, unit="pages") as shown:
            while True:
                asked = time.monotonic()
                now = self.progress()
                if now.state == "stuck":
                    raise IconicError(now.remark)
                if now.remark != said:
                    say(said := now.remark)
                if now.state == "done":
                    return self
                shown.total = now.wanted
                shown.update(now.answered - shown.n)
                waited = time.monotonic() - began
                if timeout is not None and waited >= timeout:
                    raise TimeoutError(f"“{self._name}” is not done; it has {pages_in_words(now)}.")
                # Less often as time goes by, and never so often that raters would feel it.
                pause = max(min(0.5 + waited / 20, 15), 20 * (time.monotonic() - asked))
                time.sleep(pause if timeout is None else min(pause, timeout - waited))

    def simulate(
        self,
        *,
        lead: int = 0,
        seed: int = 0,
        truth: "AnyPath | pd.DataFrame | None" = None,
        error: float | None = None,
        encoding: str = "",
    ) -> "Study":
        """Give a copy that simulated raters have filled. This study is untouched.

        They favour the first method by `lead` percentage points. Or they tick the photos that
        `truth` lists (`category,file`), erring on the share `error`.
        """
        self.prepare()
        asked: dict[str, Any] = {"lead": lead, "seed": seed, "error": error, "encoding": encoding}
        if truth is not None:
            asked["truth"] = uploads.send(self._connection, [table_file(truth, "truth")])
        return made_by(self._connection, f"{self._path}/rehearsals", asked)

    # Its raters

    def raters(self) -> "pd.DataFrame":
        return frame_of(self._connection.items(f"{self._path}/raters"), RATERS)

    def exclude(self, rater: str, reason: str) -> Self:
        """By the pseudonym that tables use."""
        self._connection.patch(self._rater(rater), {"excluded": True, "reason": reason})
        return self

    def restore(self, rater: str, reason: str) -> Self:
        self._connection.patch(self._rater(rater), {"excluded": False, "reason": reason})
        return self

    def erase(self, rater: str) -> Self:
        """Delete a rater's id and answers, for good."""
        self._connection.delete(self._rater(rater))
        return self

    def _rater(self, rater: str) -> str:
        for found in self._connection.items(f"{self._path}/raters", rater=str(rater)):
            return f"{self._path}/raters/{found['id']}"
        raise IconicError(f"“{self._name}” has no rater “{rater}”; raters() lists them.")

    def invite(self, people: str | Iterable[str]) -> "pd.DataFrame":
        """Make a personal link for each name or address that has none, and give all the links."""
        self._post("invitations", people=people.splitlines() if isinstance(people, str) else people)
        return self.invitations()

    def invitations(self) -> "pd.DataFrame":
        made = self._connection.items(f"{self._path}/invitations")
        return frame_of(made, ("participant", "link"))

    def payments(self) -> "pd.DataFrame":
        return frame_of(self._connection.get(f"{self._path}/payments"))

    # Its results. With `everyone`, excluded and replaced raters count too.

    def verdict(self, *, everyone: bool = False) -> Verdict:
        said = self._connection.get(f"{self._path}/verdict", everyone=everyone)
        return Verdict(said["sentences"], said["has_leader"], said["simulated"])

    def exports(self) -> "pd.DataFrame":
        """The tables, charts and files that it offers."""
        return frame_of(self._connection.get(f"{self._path}/exports"))

    def table(self, name: str, *, everyone: bool = False) -> "pd.DataFrame":
        """The table `columns` says what each column of the others means."""
        frame = self._connection.table(self._export(name), everyone=everyone)
        if name == "pages":
            import pandas as pd

            frame["submitted"] = pd.to_datetime(frame["submitted"], utc=True)
        frame.attrs["simulated"] = self.simulated
        return frame

    def chart(self, name: str = "chart", *, everyone: bool = False) -> Chart:
        png = self._connection.fetch(self._export(name), format="png", everyone=everyone)
        return Chart(name, png, lambda path: self.export(name, path, everyone=everyone))

    def text(self, name: str = "description", *, everyone: bool = False) -> str:
        """An export that is text, such as `description` or `latex`."""
        try:
            return self._connection.fetch(self._export(name), everyone=everyone).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise IconicError(f"{name} is not text; save it with export().") from None

    def export(
        self,
        name: str,
        path: AnyPath = ".",
        *,
        format: str | None = None,
        everyone: bool = False,
        split: Split = False,
        seed: int | None = None,
    ) -> Path:
        """Save any export, in the format that the extension of `path` names, or in a folder."""
        if not format and not is_folder(path):
            format = Path(path).suffix[1:].lower() or None
        asked = {"format": format, "everyone": everyone, "split": shares(split), "seed": seed}
        offered = self._connection.get(f"{self._path}/exports")
        if name not in [one["name"] for one in offered if one["type"] == "file"]:
            return self._connection.save(self._export(name), path, **asked)
        # A job writes it, which shows progress and says what to know about a dataset.
        job = self._connection.post(f"{self._path}/downloads", {"name": name, **asked})
        written = Job(self._connection, job).wait().result["download"]
        return self._connection.save(f"downloads/{written}", path)

    def dataset(
        self,
        folder: AnyPath,
        *,
        everyone: bool = False,
        split: Split = False,
        seed: int | None = None,
    ) -> "pd.DataFrame":
        """Unpack a clean-up's or box study's photos into a folder, and give a row for each.

        The folder is an `imagefolder`. Another call replaces what an earlier one put there.
        """
        from tempfile import TemporaryDirectory

        from iconic_client import datasets

        datasets.require_room(folder := Path(folder).expanduser().absolute())
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".iconic-") as scratch:
            archive = self.export("imagefolder", scratch, everyone=everyone, split=split, seed=seed)
            datasets.unpack(archive, folder)
        return datasets.read_metadata(folder)

    def _export(self, name: str) -> str:
        return f"{self._path}/exports/{quote(name, safe='')}"

    def __repr__(self) -> str:
        return f"<{'Simulated study' if self.simulated else 'Study'} {self.id}: {self._name!r}>"

    def _repr_html_(self) -> str:
        try:
            facts, now = self._facts(), self.progress()
        except IconicError as error:
            return display.facts(self._name, {"Not available": error})
        rows = {
            "Raters": SIMULATED if self.simulated else None,
            "Kind": self.kind,
            "Status": facts["status"],
            "Shows": ", ".join(facts["methods"]),
            "Questions": ", ".join(facts["questions"]),
            "Progress": pages_in_words(now),
            "Raters’ link": facts["link"],
            "Page": facts["page"],
        }
        return display.facts(self._name, rows)


def made_by(connection: Connection, path: str, asked: dict[str, Any]) -> Study:
    """Start a job that makes a study, and wait for it."""
    job = Job(connection, connection.post(path, asked)).wait()
    return Study(connection, job.result["study"])


def pages_in_words(now: Progress) -> str:
    wanted = "" if now.wanted is None else f" of {now.wanted:,}"
    return f"{now.answered:,}{wanted} pages answered"


def shares(split: Split) -> str:
    if isinstance(split, bool):
        return "80/10/10" if split else ""
    return split if isinstance(split, str) else "/".join(f"{share:.4f}" for share in split)
