"""A study's chart, which notebooks show."""

from collections.abc import Callable
from pathlib import Path

from iconic_client.files import AnyPath

WIDEST = 900  # on a screen, where a picture made for print would be huge


class Chart:
    def __init__(self, name: str, png: bytes, save: Callable[[AnyPath], Path]) -> None:
        self.name, self.png, self._save = name, png, save

    def save(self, path: AnyPath) -> Path:
        """As PDF, SVG or PNG, by the extension. It is drawn again, from the votes as they are."""
        return self._save(path)

    def __repr__(self) -> str:
        return f"<Chart {self.name!r}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        pixels = int.from_bytes(self.png[16:20])
        return self.png, {"width": min(pixels // 2, WIDEST)}
