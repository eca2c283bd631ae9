"""Unpacking a study's dataset, and reading its labels."""

import csv
import json
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iconic_client.errors import IconicError
from iconic_client.frames import frame_of

if TYPE_CHECKING:
    import pandas as pd

RECORD = ".iconic-files"  # what was unpacked here, so that the next export can replace it
WHOLE_NUMBERS = ("width", "height", "votes", "simulated")
FRACTIONS = ("confidence", "x0", "y0", "x1", "y1")


def require_room(folder: Path) -> None:
    is_used = folder.is_file() or (folder.is_dir() and any(folder.iterdir()))
    if is_used and not (folder / RECORD).exists():
        raise IconicError(f"{folder} holds something else; name a new or an empty folder.")


def unpack(archive: Path, folder: Path) -> None:
    """An earlier export's files go first, or a photo that is no longer accepted would stay."""
    record = folder / RECORD
    for name in json.loads(record.read_text()) if record.exists() else ():
        if (path := folder / name).resolve().is_relative_to(folder.resolve()):
            path.unlink(missing_ok=True)
            with suppress(OSError):  # an empty folder would be taken for a class
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
    with zipfile.ZipFile(archive) as files:
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(files.namelist()))
        files.extractall(folder)


def read_metadata(folder: Path) -> "pd.DataFrame":
    """The rows of an unpacked `imagefolder`, with each photo's `path`."""
    names = json.loads((folder / RECORD).read_text())
    table = folder / ("metadata.csv" if "metadata.csv" in names else "train/metadata.csv")
    with table.open(newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        records = [
            {"path": str(table.parent / row["file_name"])} | {n: typed(n, row[n]) for n in row}
            for row in rows
        ]
        return frame_of(records, ["path", *(rows.fieldnames or ())])


def typed(column: str, cell: str) -> Any:
    if cell and column in WHOLE_NUMBERS:
        return int(cell)
    return float(cell) if cell and column in FRACTIONS else cell
