"""Make a study from a table of votes collected elsewhere."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.studies.import_votes import import_report, import_votes
from pipeline.jobs.waiting import progress_bar
from pipeline.management.base import Command, add_encoding_argument


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="ticks: rater,image,clicked; pairs: rater,prompt,model_a,model_b,choice (a, b or "
        "tie), or arena-rank's model_a,model_b,winner; ratings: rater,prompt,model,score. "
        "Ticks may add category, method, position, page and rank; the others question and group",
    )
    add_encoding_argument(parser)


def handle(command: Command, **options: Any) -> None:
    with progress_bar("Importing") as report:
        study = import_votes(
            options["name"], options["file"], encoding=options["encoding"], report=report
        )
    for sentence in import_report(study):
        command.say(sentence)
