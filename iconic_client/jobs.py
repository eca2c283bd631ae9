"""Work that the site does in the background."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from iconic_client import display
from iconic_client.connection import Connection, Part
from iconic_client.errors import IconicError
from iconic_client.frames import frame_of
from iconic_client.progress import bar, say

if TYPE_CHECKING:
    import pandas as pd

ACTIVE = ("waiting", "running")
MOST_REPORTS = 20  # of jobs that are waited for together


class Job:
    """Its attributes are as they were when the site was last asked; `refresh` asks again."""

    def __init__(self, connection: Connection, state: dict[str, Any]) -> None:
        self._connection = connection
        self._take(state)

    def _take(self, state: dict[str, Any]) -> Self:
        self._state = state
        self.id: int = state["id"]
        self.title: str = state["title"]
        self.status: str = state["status"]
        self.error: str = state["error"]
        self.report: list[str] = state["report"]
        self.result: dict[str, Any] = state["result"]
        return self

    def refresh(self) -> Self:
        return self._take(self._connection.get(f"jobs/{self.id}"))

    def wait(self, timeout: float | None = None) -> Self:
        """Show its progress, then its report. Raises IconicError unless it ends well."""
        wait_for([self], timeout)
        return self

    def cancel(self) -> Self:
        return self._take(self._connection.post(f"jobs/{self.id}/cancel"))

    def retry(self, encoding: str = "") -> Self:
        """Go on from where it failed or was cancelled."""
        return self._take(self._connection.post(f"jobs/{self.id}/retry", {"encoding": encoding}))

    @property
    def progress(self) -> tuple[str, float]:
        """The stage that it is at, and how much of that is done, from 0 to 1."""
        stage = next((one for one in self._state["stages"] if one["state"] != "done"), None)
        if stage is None:
            return self.status, 1
        if until := self._state["postponed_until"]:
            return f"asked to wait until {until[11:19]} UTC", stage["done"] / (stage["total"] or 1)
        return stage["name"], stage["done"] / (stage["total"] or 1)

    def _failure(self) -> str:
        if self.status == "cancelled":
            return f"{self.title} was cancelled; site.job({self.id}).retry() goes on with it."
        encodings = ", ".join(self._state["encodings"])
        return self.error + (f" Give encoding=…, such as one of {encodings}." if encodings else "")

    def __repr__(self) -> str:
        return f"<Job {self.id}, {self.title}: {self.status}>"

    def _repr_html_(self) -> str:
        facts = {"Status": self.status, "Error": self.error, "Page": self._state["page"]}
        return display.facts(self.title, facts)


def wait_for(jobs: Sequence[Job], timeout: float | None = None) -> None:
    """One failure does not hide the reports of the others."""
    began = time.monotonic()
    with bar("", 1) as shown:
        for ended, job in enumerate(jobs):
            if job.status in ACTIVE and ended:
                job.refresh()
            while job.status in ACTIVE:
                stage, share = job.progress
                shown.set_description_str(f"{job.title}: {stage}", refresh=False)
                shown.update((ended + min(share, 1)) / len(jobs) - shown.n)
                _pause(job, time.monotonic() - began, timeout)
                job.refresh()
    for job in jobs[:MOST_REPORTS]:
        say(*job.report)
    if rest := jobs[MOST_REPORTS:]:
        say(f"… and {len(rest):,} more, each with its .report.")
    if halted := [job for job in jobs if job.status != "done"]:
        which = f"{halted[0].title}: " if len(jobs) > 1 and halted[0].error else ""
        others = f" {len(halted) - 1:,} more did not end well." if halted[1:] else ""
        raise IconicError(f"{which}{halted[0]._failure()}{others}", code="job_halted")


def _pause(job: Job, waited: float, timeout: float | None) -> None:
    going_on = f"{job.title} goes on; site.job({job.id}) can wait for it or cancel it."
    if timeout is not None and waited >= timeout:
        raise TimeoutError(going_on)
    try:
        time.sleep(min(0.05 + waited / 50, 2))
    except KeyboardInterrupt:
        say(going_on)
        raise


class Jobs(Part):
    def job(self, id: int) -> Job:
        return Job(self._connection, self._connection.get(f"jobs/{id}"))

    def jobs(self, status: str | None = None) -> "pd.DataFrame":
        """`status` is waiting, running, done, failed or cancelled."""
        columns = ("id", "kind", "status", "error", "created", "finished")
        return frame_of(self._connection.items("jobs", status=status), columns)
