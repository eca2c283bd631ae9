"""Where a network's weights come from: a folder that the user names, or the model hub."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.reporting import Report


@dataclass(frozen=True)
class WeightsSource:
    """A file on the model hub, and the setting that names a folder to take it from instead."""

    repository: str
    revision: str
    file: str
    setting: str

    @property
    def advice(self) -> str:
        return (
            f"set {self.setting} to a folder that holds {self.file} "
            f"from huggingface.co/{self.repository}"
        )

    def find(self, folder: Path | None) -> Path | None:
        """The file, if it needs no download. `folder` is the setting's value."""
        if folder is None:
            found = try_to_load_from_cache(self.repository, self.file, revision=self.revision)
            return Path(found) if isinstance(found, str) else None
        file = folder if folder.is_file() else folder / self.file
        if not file.is_file():
            raise UserError(f"There is no {file}; {self.advice}, or unset it to download that.")
        return file

    def fetch(self, folder: Path | None, report: Report | None = None) -> Path:
        """The file. A download reports its megabytes, or else draws its own bar."""
        if file := self.find(folder):
            return file
        bar = reporting(report) if report else None
        try:
            # Ask once first: without a connection, the download would retry for half a minute.
            url = hf_hub_url(self.repository, self.file, revision=self.revision)
            get_hf_file_metadata(url, timeout=10)
            return Path(
                hf_hub_download(self.repository, self.file, revision=self.revision, tqdm_class=bar)
            )
        except Exception as error:  # The hub's client passes on whatever its transports raise.
            cause = getattr(error, "strerror", None) or "the model hub is out of reach, or refused"
            raise UserError(
                f"The weights of {self.repository} could not be downloaded ({cause}); "
                f"retry with a connection, or {self.advice}."
            ) from error


def reporting(report: Report) -> type[tqdm]:
    class Bar(tqdm):
        def display(self, *args: Any, **options: Any) -> None:
            report(round(self.n / 1e6), round((self.total or 0) / 1e6))

        def __init__(self, *args: Any, **options: Any) -> None:
            known = {name: options[name] for name in ("total", "initial") if name in options}
            super().__init__(mininterval=0.5, disable=False, leave=False, **known)

    return Bar
