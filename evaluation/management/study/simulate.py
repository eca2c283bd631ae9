"""Rehearse a study: simulated raters fill a copy of it, whose name is printed."""

from argparse import ArgumentParser
from typing import Any

from evaluation.studies.create import find_study
from evaluation.studies.simulate import simulate
from pipeline.jobs.waiting import progress_bar
from pipeline.management.base import Command, natural
from pipeline.views.links import absolute


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "--lead",
        type=natural,
        default=0,
        metavar="POINTS",
        help="an invented lead for the first method, in percentage points; default: 0",
    )
    parser.add_argument("--seed", type=natural, default=0, metavar="N", help="default: 0")


def handle(command: Command, **options: Any) -> None:
    original = find_study(options["name"])
    with progress_bar("Simulating") as report:
        study = simulate(original, options["lead"], options["seed"], report)
    command.say(
        f"{study.raters.count()} simulated raters answered {study.answers(everyone=True).count()} "
        f"pages of a copy. Their votes are invented, and “{original}” is untouched.\n"
        f"See it at {absolute(study.get_absolute_url())}, or export it under this name:"
    )
    command.stdout.write(study.name)
