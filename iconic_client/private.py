"""A site of this program's own, in a process that ends when this one does."""

import atexit
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from iconic_client.connection import Connection, Secret
from iconic_client.errors import IconicError

# -P, so that the user's own `pipeline.py` or `evaluation.py` does not take the place of the site's.
ICONIC = [sys.executable, "-P", "-c", "from iconic_site.cli import main; main()"]
CLASHING = ("pipeline", "evaluation", "pipeline.py", "evaluation.py")
# These describe another site or program: a private site is all in its folder.
LEFT_OUT = ("DATABASE_URL", "REDIS_URL", "ICONIC_S3_URL", "ICONIC_PUBLIC_URL", "MPLBACKEND")
STOP_SECONDS = 30

sites: dict[Path, "PrivateSite"] = {}


def private_site(folder: Path, port: int | None = None) -> "PrivateSite":
    """A cell that is run again gets the site that it has already."""
    if not find_spec("iconic_site"):
        raise IconicError(
            "A private site needs the whole of Iconic, and only its client is installed; "
            "install that, or give a running site's address and a token."
        )
    folder = folder.expanduser().resolve()
    if not (site := sites.get(folder)):
        site = sites[folder] = PrivateSite(folder)
    elif (port and not site.connection.url.endswith(f":{port}")) or not folder.exists():
        site.stop()
    if not site.is_running:
        site.start(port)
    return site


class PrivateSite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # It outlasts a restart, and so do the studies and runs that hold it.
        self.connection = Connection(self.require_running)
        self._process: subprocess.Popen[str] | None = None
        self._owner = os.getpid()
        atexit.register(self.stop)

    def start(self, port: int | None) -> None:
        options = ["--owner", str(os.getpid()), *(["--port", str(port)] if port else [])]
        with TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
            self._process, self._owner = self._run("private", *options, stderr=errors), os.getpid()
            assert self._process.stdout
            try:
                with self._process.stdout as output:
                    url, token = output.readline(), Secret(output.readline())
            except BaseException:
                self.stop()
                raise
            if not token:
                self._process.wait()
                errors.seek(0)
                raise IconicError(last_sentence(errors.read()))
        self.connection.point_at(url, token)

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def require_running(self) -> None:
        # A forked process cannot ask after its sibling, so it just tries.
        if os.getpid() == self._owner and not self.is_running:
            raise IconicError(
                f"The private site has ended; start it again with Iconic({str(self.folder)!r})."
            )

    def login_link(self) -> str:
        self.require_running()
        link, errors = self._run("login", stderr=subprocess.PIPE).communicate()
        if not link:
            raise IconicError(last_sentence(errors))
        return link.strip()

    def stop(self) -> None:
        if not self._process or os.getpid() != self._owner:
            return
        self._process.terminate()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()  # its own children follow it
            self._process.wait()

    def _run(self, *arguments: str, stderr: Any) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [*ICONIC, *arguments],
            env=environment(self.folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            start_new_session=True,  # interrupting a cell signals the kernel's whole group
        )


def environment(folder: Path) -> dict[str, str]:
    given = os.environ  # noqa: TID251 (handed on)
    paths = filter(is_harmless, given.get("PYTHONPATH", "").split(os.pathsep))
    return {name: value for name, value in given.items() if name not in LEFT_OUT} | {
        "ICONIC_DATA_DIR": str(folder),
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONUTF8": "1",
    }


def is_harmless(path: str) -> bool:
    clashes = any(Path(path, name).exists() for name in CLASHING)
    return bool(path) and (not clashes or Path(path, "iconic_site").exists())


def last_sentence(errors: str) -> str:
    last = errors.strip().rpartition("\n")[2]
    if last.startswith("Error: "):
        return last.removeprefix("Error: ")
    return f"The private site could not start: {last or 'it was ended'}"
