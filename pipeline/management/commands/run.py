from argparse import ArgumentParser
from typing import Any

from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.methods import METHODS
from pipeline.methods.readiness import readiness
from pipeline.models import Job
from pipeline.runs import find_methods, launch_runs, pick_counts, run_summary, shared_parameters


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
        parameters = shared_parameters(methods, dict(map(parse_setting, options["set"])))
        categories = find_categories(options["categories"])
        if download := readiness(*methods).download:
            self.say(f"Weights to download first, once: {download}. Ctrl-C cancels.")
        runs = launch_runs(categories, methods, options["seed"], parameters)
        try:
            finish(runs, options["workers"])
        finally:  # one failure does not hide the runs that ended well
            done = [run for run in runs if run.status == Job.Status.DONE]
            picks = pick_counts(done)
            for run in done:
                self.say(run_summary(run, picks[run.pk]))


def parse_setting(setting: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in setting.partition("="))
    if not equals:
        raise UserError(f"Cannot set “{setting}”; write NAME=VALUE.")
    return name, value
