"""The real photos that the benchmarks show to simulated raters."""

from collections.abc import Iterable
from pathlib import Path

from tests.drivers.site import ROOT

DATA = ROOT.parent / "shared" / "data"


def real_photos(data: Path) -> Iterable[bytes]:
    return (path.read_bytes() for path in sorted((data / "photos").iterdir()))
