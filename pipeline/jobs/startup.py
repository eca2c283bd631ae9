"""How a supervised process says that it has started, or why it could not."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.errors import UserError


@contextmanager
def loading() -> Iterator[None]:
    """Around imports, which make many objects and no garbage: the collector never looks at them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        gc.set_threshold(50_000)  # more is imported later, as it is needed


class Startup:
    """One process's reports, as files in a folder that its supervisor made for it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ready, self._reason = folder / "ready", folder / "reason"

    def report_ready(self) -> None:
        with suppress(FileNotFoundError):  # /tmp was cleaned, long after anybody waited for this
            self._ready.touch()

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            with suppress(OSError):
                self._reason.write_text(str(reason), errors="backslashreplace")
            raise

    def is_ready(self) -> bool:
        return self._ready.exists()

    def reason(self) -> str:
        return self._reason.read_text() if self._reason.exists() else ""
