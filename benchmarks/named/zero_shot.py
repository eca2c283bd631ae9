"""Asking the peer."""

import json
import os
import subprocess
from pathlib import Path

from benchmarks.deep import Rows

SCRIPT = Path(__file__).with_name("peer.py")


def ask(python: str, files: list[Path], names: list[str], dtype: str = "bfloat16") -> dict:
    asked = json.dumps({"files": [str(file) for file in files], "names": names})
    single = os.environ | {"OMP_NUM_THREADS": "1"}
    command = [python, "-P", SCRIPT, dtype]
    return json.loads(subprocess.check_output(command, input=asked, env=single, text=True))


def zero_shot_cosines(python: str, data: Path, rows: Rows, saved: Path) -> dict[str, dict]:
    """By category and file."""
    if not saved.exists():
        files, names = (sorted({row[key] for row in rows}) for key in ("file", "category"))
        cosines = ask(python, [data / file for file in files], names)["cosines"]
        by_file = (dict(zip(files, each, strict=True)) for each in cosines)
        saved.write_text(json.dumps(dict(zip(names, by_file, strict=True))))
    return json.loads(saved.read_text())


def zero_shot_picks(cosines: dict[str, dict], manifest: Rows) -> Rows:
    picks = []
    for name in {row["category"] for row in manifest}:
        pool = [row["file"] for row in manifest if row["category"] == name]
        best = sorted(pool, key=cosines[name].get)[-10:]
        picks += [{"category": name, "method": "zero-shot", "source": file} for file in best]
    return picks
