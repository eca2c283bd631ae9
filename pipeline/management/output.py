"""Where a command's CSV goes: to a file, for Excel too, or plain to standard output."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path

from pipeline.management.base import Command, output_file
from pipeline.tables.write import csv_file

OTHER_FORMATS = (".json", ".tsv", ".xls", ".xlsx", ".zip")


def add_csv_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=csv_path, help="default: standard output"
    )


def csv_path(text: str) -> Path:
    path = output_file(text)
    if path.suffix.lower() in OTHER_FORMATS:
        raise ArgumentTypeError(f"this comes only as CSV; name it {path.with_suffix('.csv')}")
    return path


def write_csv(command: Command, text: Iterable[str], path: Path | None) -> None:
    if path:
        with path.open("wb") as file:
            file.writelines(csv_file(text))
    else:
        for lines in text:
            command.stdout.write(lines, ending="")
