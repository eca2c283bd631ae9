"""Iconic on a data folder of its own, driven only by its commands. Django is not loaded here."""

import csv
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
ICONIC = [sys.executable, str(ROOT / "manage.py")]


def process_tree(pid):
    """A process and all of its descendants."""
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    return [pid, *(member for child in children for member in process_tree(int(child)))]


class Site:
    def __init__(self, folder, program=ICONIC, **environment):
        self.folder, self.program = folder, program
        inherited = {k: v for k, v in os.environ.items() if k != "DATABASE_URL"}
        self.environment = inherited | {"ICONIC_DATA_DIR": str(folder)} | environment
        self.working_folder = None
        self.server = None

    def command(self, *arguments):
        return [*self.program, *map(str, arguments)]

    def run(self, *arguments, check=True, timeout=None):
        result = subprocess.run(
            self.command(*arguments),
            env=self.environment,
            cwd=self.working_folder,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def table(self, *arguments):
        return list(csv.DictReader(self.run(*arguments).stdout.splitlines()))

    def upload(self, photos, categories, each):
        """Give every category `each` picks, split between two methods."""
        with TemporaryDirectory() as picks:
            for index, photo in zip(range(categories * each), photos, strict=False):
                folder = Path(picks, f"method {index % 2}", f"category {index // each}")
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{index}.jpg").write_bytes(photo)
            self.run("upload", picks)

    def create_study(self, name, *options):
        """Give the path of the raters' link."""
        return urlsplit(self.run("study", "create", name, *options).stdout.split()[-1]).path

    def serve(self, *arguments, command="serve", port=0):
        """Start serving, on a free port by default, and set `url`, `port` and `login_link`."""
        self.server = subprocess.Popen(
            self.command(command, "--port", port, *arguments),
            env=self.environment,
            cwd=self.working_folder,
            stdout=subprocess.PIPE,
            text=True,
        )
        link = re.search(r"(http\S+)/login/\S+", self.server.stdout.readline())
        assert link, "the server did not start"
        self.login_link, self.url, self.port = link[0], link[1], urlsplit(link[1]).port
        return self

    def stop(self, how=signal.SIGINT):
        if self.server:
            self.server.send_signal(how)
            self.server.communicate(timeout=60)
            self.server = None

    def kill(self):
        """End every process of the server at once, with no chance to tidy up."""
        for pid in process_tree(self.server.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.server.communicate()
        self.server = None
