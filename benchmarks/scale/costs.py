"""What a command costs, with every process that it starts. Linux only."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from PIL import Image

SET_CHILD_SUBREAPER = 36
CLEANVISION = """
import sys
from cleanvision import Imagelab
Imagelab(sys.argv[1]).find_issues()
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the largest resident size that any one process reached

    def plus(self, other: "Cost") -> "Cost":
        most = max(self.megabytes, other.megabytes)
        return Cost(self.wall + other.wall, self.cpu + other.cpu, most)


def cost(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Cost:
    """Run a command, which must be this process's only child."""
    # Adopting orphans counts the processes that their own parent did not wait for.
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    Path("/proc/self/clear_refs").write_text("5")  # or the child would inherit our peak memory
    start = time.monotonic()
    with TemporaryFile("w+") as log:
        child = subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall, usages = time.monotonic() - start, [usage]
        with suppress(ChildProcessError):
            while True:
                usages.append(os.wait4(-1, 0)[2])
        if child.returncode:
            log.seek(0)
            sys.exit(log.read())
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(wall, cpu, max(usage.ru_maxrss for usage in usages) * 1024 / 1e6)


def decoding(folder: Path, most: int = 5000) -> float:
    """Seconds of CPU for Pillow to decode a photo that is already in memory."""
    paths, seconds = sorted(folder.iterdir())[:most], 0.0
    for path in paths:
        file = BytesIO(path.read_bytes())
        start = time.process_time()
        Image.open(file).load()
        seconds += time.process_time() - start
    return seconds / len(paths)


def cleanvision(folder: Path, environment: Path) -> Cost:
    """Its default scan, in an environment of its own."""
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "cleanvision"], check=True)
    return cost([python, "-c", CLEANVISION, folder])
