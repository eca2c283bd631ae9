"""What every `iconic` command shares."""

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import DatabaseError

from pipeline.errors import NO_MEMORY, UserError, is_out_of_memory
from pipeline.storage import disk
from pipeline.storage.upgrade import upgrade_database
from pipeline.storage.working import clear_working_folders
from pipeline.tables.encodings import checked_encoding


class Command(BaseCommand):
    """Migrates first, and ends expected failures with one sentence."""

    migrates = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def run_from_argv(self, argv: list[str]) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            super().run_from_argv(argv)
            sys.stdout.flush()
        except KeyboardInterrupt:
            self.say("Stopped.")
            sys.exit(130)
        except BrokenPipeError:  # as in `iconic export photos | head`
            os._exit(141)
        except (DatabaseError, OSError) as error:
            raise UserError(explain(error)) from error

    def execute(self, *args: Any, **options: Any) -> Any:
        clear_working_folders()
        if self.migrates:
            upgrade_database()
        return super().execute(*args, **options)

    def announce(self, line: str) -> None:
        """Print a line of data now, for a script that reads it while the command goes on."""
        self.stdout.write(line)
        self.stdout.flush()

    def say(self, message: str) -> None:
        """Tell the user something, keeping standard output for data."""
        self.stderr.write(message, style_func=str)


def explain(error: DatabaseError | OSError) -> str:
    if is_out_of_memory(error):
        return NO_MEMORY
    if disk.is_full(error):
        if not disk.has_room():
            disk.spend_reserve()
        return disk.FULL
    if isinstance(error, OSError):
        reason = error.strerror or error
        return f"{reason}: {error.filename}." if error.filename else f"{reason}."
    said = str(error).partition("\n")[0].rstrip(".")
    advice = "check DATABASE_URL" if settings.DATABASE_URL else "see docs/operating.md"
    return f"The database says “{said}”; {advice}."


def natural(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def output_file(text: str) -> Path:
    """Checked with the arguments, so that a slip does not cost the work that comes first."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentTypeError(f"{text} cannot be written; name a file in a folder that exists")
    return path


def add_workers_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--workers", type=natural, metavar="N", help="default: one a core")


def encoding_name(text: str) -> str:
    try:
        return checked_encoding(text)
    except UserError as error:
        raise ArgumentTypeError(str(error)) from None


def add_encoding_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=encoding_name,
        default="",
        metavar="NAME",
        help="of tables, and names in archives, that are not Unicode: "
        "windows-1252, cp1250, mac_roman, cp932…",
    )
