from argparse import ArgumentParser
from typing import Any

from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.methods.readiness import readiness
from pipeline.models import Job
from pipeline.runs import find_methods, launch_runs
from pipeline.wording import counted


class Command(base.Command):
    help = "Run methods on categories and wait for their picks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        defaults = ", ".join(method.name for method in find_methods([]))
        parser.add_argument("categories", nargs="*", metavar="CATEGORY", help="default: all")
        parser.add_argument(
            "--method",
            action="append",
            default=[],
            metavar="NAME",
            help=f"one of {', '.join(METHODS)}; repeat for more (default: {defaults})",
        )
        parser.add_argument("--seed", type=base.natural, default=0, metavar="N")
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="a parameter, for each chosen method that has it",
        )
        base.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        methods = find_methods(options["method"])
        given = parse_parameters(options["set"], methods)
        categories = find_categories(options["categories"])
        if download := readiness(*methods).download:
            self.say(f"Weights to download first, once: {download}. Ctrl-C cancels.")
        parameters = {method.name: given for method in methods}
        runs = launch_runs(categories, methods, options["seed"], parameters)
        try:
            finish(runs, options["workers"])
        finally:  # one failure does not hide the runs that ended well
            for run in (run for run in runs if run.status == Job.Status.DONE):
                picks = counted(run.picks().count(), "pick")
                self.say(" ".join([f"Run {run.pk}, {run}: {picks}.", *run.notes]))


def parse_parameters(settings: list[str], methods: list[Method]) -> dict[str, str]:
    known = sorted({name for method in methods for name in method.parameters.base_fields})
    given = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or name not in known:
            raise UserError(f"Cannot set “{setting}”; write NAME=VALUE with {', '.join(known)}.")
        given[name] = value
    return given
