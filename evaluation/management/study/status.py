"""Show how far a study has got, or open, pause or close it."""

from argparse import ArgumentParser
from typing import Any

from evaluation import monitoring, running
from evaluation.building import find_study
from evaluation.kinds import kind_of
from pipeline.management.base import Command, natural


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("change", nargs="?", choices=list(running.CHANGES))
    parser.add_argument("--raters", type=natural, metavar="N", help="raise the raters per page")


def handle(command: Command, **options: Any) -> None:
    study = find_study(options["name"])
    if options["raters"] is not None:
        running.raise_quota(study, options["raters"])
    if options["change"]:
        running.CHANGES[options["change"]](study)
    now = monitoring.snapshot(study)
    wanted = "" if kind_of(study).on_demand else f" of {now['wanted']}"
    command.stdout.write(
        f"{study.status}: {now['answered']}{wanted} pages answered; raters: "
        f"{now['active']} active, {now['finished']} finished, {now['dropouts']} dropped out, "
        f"{now['excluded']} excluded"
    )
