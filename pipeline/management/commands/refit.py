from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.errors import UserError
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.training.composition import launch_retraining

COMPARED = {"new": "new version", "baseline": "version in use", "constant": "one constant box"}


class Command(base.Command):
    help = "Fit a new version of the composition model, to a table of boxes or to this site's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "table",
            nargs="?",
            type=Path,
            metavar="TABLE",
            help="columns file,x0,y0,x1,y1 and perhaps subject (default: this site's boxes)",
        )
        parser.add_argument("--use", action="store_true", help="make new runs use the version")
        parser.add_argument(
            "--output", type=base.output_file, metavar="FILE", help="also save it as .npz"
        )
        base.add_workers_argument(parser)
        base.add_encoding_argument(parser)
        table = parser.add_argument_group("with a table")
        table.add_argument(
            "--first", type=base.natural, metavar="N", help="fit on N photos, test on the rest"
        )
        table.add_argument(
            "--bins", type=int, choices=range(2, 33), metavar="N", help="of each cue (default: 11)"
        )
        table.add_argument(
            "--bars", type=int, choices=range(1, 9), metavar="N", help="bar filters (default: 5)"
        )

    def handle(self, *args: Any, table: Path | None, **options: Any) -> None:
        first, bins, bars = options["first"], options["bins"], options["bars"]
        if table:
            from pipeline.training.composition_table import refit  # needs Numba, OpenCV and SciPy

            version, comparison = refit(
                table, first, bins or 11, bars or 5, self.say, options["encoding"]
            )
        elif first is not None or bins or bars:
            raise UserError("--first, --bins and --bars apply to a table; name one, or drop them.")
        else:
            job = launch_retraining()
            finish([job], options["workers"])
            assert job.version  # `finish` raises unless the job is done
            version, comparison = job.version, job.comparison

        if options["output"]:
            options["output"].write_bytes(version.arrays)
        if options["use"]:
            version.choose()
        if comparison:
            self.report(comparison)
        use = (
            "New runs use it." if options["use"] else "Choose it on the Models page, or add --use."
        )
        self.say(f"{version} is fitted on {len(version.fitted_on):,} photos. {use}")

    def report(self, comparison: dict[str, Any]) -> None:
        self.stdout.write("boxes,photos,mean_iou,found")
        for key, label in COMPARED.items():
            one = comparison[key]
            self.stdout.write(f"{label},{len(one['boxes'])},{one['mean']:.3f},{one['hits']:.3f}")
