"""Where a network's weights come from: a folder that the user names, or the model hub."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.reporting import Report


@dataclass(frozen=True)
class WeightsSource:
    """Files on the model hub, and the setting that names a folder to take them from instead.

    The first file holds the weights, and the others lie beside it.
    """

    repository: str
    revision: str
    files: tuple[str, ...]
    size: str
    setting: str

    @property
    def advice(self) -> str:
        return (
            f"set {self.setting} to a folder that holds {' and '.join(self.files)} "
            f"from huggingface.co/{self.repository}"
        )

    def find(self, folder: Path | None) -> Path | None:
        """The first file, if none needs a download. `folder` is the setting's value."""
        if folder is None:
            from huggingface_hub import constants

            # The cache's documented layout. Asking the hub's client would load its HTTP library.
            cached = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}")
            found = [cached / "snapshots" / self.revision / name for name in self.files]
            return found[0] if all(file.is_file() for file in found) else None
        first = folder if folder.is_file() else folder / self.files[0]
        for file in [first, *map(first.with_name, self.files[1:])]:
            if not file.is_file():
                raise UserError(f"There is no {file}; {self.advice}, or unset it to download that.")
        return first

    def fetch(self, folder: Path | None, report: Report | None = None) -> Path:
        """The first file. A download reports its megabytes, or else draws its own bar."""
        if file := self.find(folder):
            return file
        try:
            return [self.download(name, report) for name in reversed(self.files)][-1]
        except Exception as error:  # The hub's client passes on whatever its transports raise.
            cause = getattr(error, "strerror", None) or "the model hub is out of reach, or refused"
            raise UserError(
                f"The weights of {self.repository} could not be downloaded ({cause}); "
                f"retry with a connection, or {self.advice}."
            ) from error

    def download(self, name: str, report: Report | None) -> Path:
        import huggingface_hub as hub

        # Ask once first: without a connection, the download would retry for half a minute.
        url = hub.hf_hub_url(self.repository, name, revision=self.revision)
        hub.get_hf_file_metadata(url, timeout=10)
        bar = reporting(report) if report else None
        return Path(
            hub.hf_hub_download(self.repository, name, revision=self.revision, tqdm_class=bar)
        )


def reporting(report: Report) -> type[tqdm]:
    class Bar(tqdm):
        def display(self, *args: Any, **options: Any) -> None:
            report(round(self.n / 1e6), round((self.total or 0) / 1e6))

        def __init__(self, *args: Any, **options: Any) -> None:
            known = {name: options[name] for name in ("total", "initial") if name in options}
            super().__init__(mininterval=0.5, disable=False, leave=False, **known)

    return Bar
