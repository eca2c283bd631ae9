"""The log: free of addresses, secrets and tokens, and of bounded size."""

import ipaddress
import logging
import re
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

LARGEST_BYTES = 10 << 20
HIDDEN = "[hidden]"
# What follows the first group is private.
PRIVATE = [
    re.compile(r"(/(?:r|join|login)/)[\w-]+"),  # these paths let their holder in
    re.compile(r"(iconic_|Bearer )[\w-]{43,}"),  # API tokens
    re.compile(r"(://)[^\s/]+(?=@)"),  # a name and password in a URL
    re.compile(r"([?&][\w.-]+=)[^\s&'\"]+"),  # API keys and participant ids
    re.compile(r"(\)=\(|Failing row contains \().*(?=\))"),  # PostgreSQL quotes rows
]
ADDRESS = re.compile(r"(?<![\w:])[\da-f]*:[\da-f]*:[\da-f:]*(?:\.\d+)*|\d+(?:\.\d+){3}", re.I)


def redact(text: str) -> str:
    for pattern in PRIVATE:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return ADDRESS.sub(hide_address, text)


def hide_address(candidate: re.Match[str]) -> str:
    for punctuation in ("", ":"):
        with suppress(ValueError):
            ipaddress.ip_address(candidate[0].removesuffix(punctuation))
            return HIDDEN + punctuation
    return candidate[0]


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(process)d %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class Handler(logging.FileHandler):
    """Appends to a file that many processes share, moving its lines to FILE.1 when it is large."""

    def __init__(self, filename: Path) -> None:
        super().__init__(filename, encoding="utf-8", errors="backslashreplace", delay=True)
        self.setFormatter(Formatter())

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            if not self.stream:
                Path(self.baseFilename).touch(mode=0o600)
            rotate(Path(self.baseFilename))
        with suppress(OSError):
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk has a message of its own, which a traceback would only bury."""


def rotate(path: Path) -> None:
    """Copy and truncate, since renaming would leave other processes writing to the old file."""
    if path.stat().st_size > LARGEST_BYTES:
        with FileLock(f"{path}.lock"):
            if path.stat().st_size > LARGEST_BYTES:
                Path(f"{path}.1").touch(mode=0o600)
                shutil.copyfile(path, f"{path}.1")
                path.write_bytes(b"")
