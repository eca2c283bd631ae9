"""Rehearse a study: simulated raters fill a copy of it, whose name is printed."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.kinds.cleanup.pool.scoring import rehearsal_report
from evaluation.studies.create import find_study
from evaluation.studies.preparation import see_prepared
from evaluation.studies.simulate import require_simulation, simulate
from evaluation.studies.truth import read_truth
from pipeline.errors import UserError
from pipeline.jobs.waiting import progress_bar
from pipeline.management.base import Command, add_encoding_argument, natural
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
    parser.add_argument(
        "--truth",
        type=Path,
        metavar="FILE",
        help="a table category,file of the photos that belong; the model never sees it",
    )
    parser.add_argument(
        "--error",
        type=float,
        metavar="SHARE",
        help="with --truth: the share of their votes that are wrong, as in 0.1; default: 0",
    )
    add_encoding_argument(parser)


def handle(command: Command, **options: Any) -> None:
    original = find_study(options["name"])
    require_simulation(original)
    if options["error"] is not None and not options["truth"]:
        raise UserError("Raters can err only against the truth; add --truth FILE.")
    see_prepared(original)
    truth = None
    if options["truth"]:
        truth = read_truth(original, options["truth"], options["error"] or 0, options["encoding"])
        command.say("\n".join(truth.notes))
    with progress_bar("Simulating") as report:
        study = simulate(original, options["lead"], options["seed"], report, truth=truth)
    command.say("\n".join(rehearsal_report(study, original, truth)))
    command.say(f"See it at {absolute(study.get_absolute_url())}, or export it under this name:")
    command.stdout.write(study.name)
