"""Make a study from a table of votes collected elsewhere."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.kinds.rating.vote_pages import import_votes
from evaluation.results import Results
from evaluation.results.description import circumstances
from pipeline.management.base import Command


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="columns rater, image and clicked (or worker, task and label); "
        "optionally category, method, position, page and rank",
    )


def handle(command: Command, **options: Any) -> None:
    command.say(circumstances(Results(import_votes(options["name"], options["file"]))))
