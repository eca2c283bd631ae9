"""Iconic on a data folder of its own, driven only by its commands."""

import csv
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"


def family(pid: int) -> list[int]:
    """A process and all of its descendants."""
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    return [pid, *(member for child in children for member in family(int(child)))]


def cpu_seconds(pid: int) -> float:
    """What a process and its descendants have used so far, on Linux."""
    stats = (Path(f"/proc/{member}/stat").read_text() for member in family(pid))
    ticks = sum(int(n) for stat in stats for n in stat.rpartition(")")[2].split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def real_photos(data: Path) -> Iterable[bytes]:
    return (path.read_bytes() for path in sorted((data / "photos").iterdir()))


class Iconic:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, 0
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.environment = inherited | {"ICONIC_DATA_DIR": str(folder / "site")}

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments: object) -> str:
        done = subprocess.run(
            self.command(*arguments), env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def table(self, *arguments: object) -> list[dict[str, str]]:
        return list(csv.DictReader(self.run(*arguments).splitlines()))

    def upload(self, photos: Iterable[bytes], categories: int, each: int) -> None:
        """Give every category `each` picks, split between two methods."""
        for index, photo in zip(range(categories * each), photos, strict=False):
            folder = self.folder / "picks" / f"method {index % 2}" / f"category {index // each}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{index}.jpg").write_bytes(photo)
        self.run("upload", self.folder / "picks")

    def open_study(self, name: str, *options: object) -> str:
        """Give the path of the raters' link."""
        return urlsplit(self.run("study", "create", name, *options).split()[-1]).path

    def serve(self) -> None:
        self.server = subprocess.Popen(
            self.command("serve", "--port", self.port, "--workers", 1),
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.port = int(re.search(r":(\d+)/login/", self.server.stdout.readline())[1])

    def kill(self) -> None:
        """End every process of the server at once, with no chance to tidy up."""
        for pid in family(self.server.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.server.communicate()

    def stop(self) -> None:
        self.server.terminate()
        self.server.communicate()
