"""Write the participants to pay as CSV, with their platforms' ids."""

from argparse import ArgumentParser
from typing import Any

from evaluation.crowd.recruiting import PAYMENT_COLUMNS, payments
from evaluation.studies.create import find_study
from pipeline.management.base import Command
from pipeline.management.output import add_csv_output, write_csv
from pipeline.tables.write import csv_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    add_csv_output(parser)


def handle(command: Command, **options: Any) -> None:
    text = csv_text(PAYMENT_COLUMNS, payments(find_study(options["name"])))
    write_csv(command, text, options["output"])
