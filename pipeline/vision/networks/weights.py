"""Where the network's weights come from: a folder that the user names, or the model hub."""

from collections.abc import Callable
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

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
ADVICE = f"set ICONIC_DEEP_WEIGHTS to a folder that holds {FILE} from huggingface.co/{REPOSITORY}"

Report = Callable[[int, int], None]


def find_weights(folder: Path | None) -> Path | None:
    """The weights' file, if it needs no download."""
    if folder is None:
        found = try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION)
        return Path(found) if isinstance(found, str) else None
    file = folder if folder.is_file() else folder / FILE
    if not file.is_file():
        raise UserError(f"There is no {file}; {ADVICE}, or unset it to download that.")
    return file


def fetch_weights(folder: Path | None, report: Report | None = None) -> Path:
    """The weights' file. A download reports its megabytes, or else draws its own bar."""
    if file := find_weights(folder):
        return file
    bar = reporting(report) if report else None
    try:
        # Ask once first: without a connection, the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, FILE, revision=REVISION), timeout=10)
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, tqdm_class=bar))
    except Exception as error:  # The hub's client passes on whatever its transports raise.
        cause = getattr(error, "strerror", None) or "the model hub is out of reach, or refused"
        raise UserError(
            f"The weights for deep could not be downloaded ({cause}); "
            f"retry with a connection, or {ADVICE}."
        ) from error


def reporting(report: Report) -> type[tqdm]:
    class Bar(tqdm):
        def display(self, *args: Any, **options: Any) -> None:
            report(round(self.n / 1e6), round((self.total or 0) / 1e6))

        def __init__(self, *args: Any, **options: Any) -> None:
            known = {name: options[name] for name in ("total", "initial") if name in options}
            super().__init__(mininterval=0.5, disable=False, leave=False, **known)

    return Bar
