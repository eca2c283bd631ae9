from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.imports.picks import DEFAULT_PICKS, upload_path
from pipeline.jobs.waiting import progress_bar
from pipeline.management import base
from pipeline.sources.files.reading import Reading


class Command(base.Command):
    help = "Add your own method's picks or rankings, to compare them in a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            metavar="SOURCE",
            type=Path,
            help="a table of category,method,file and optionally rank; "
            "or a zip or folder of method/category/photo",
        )
        parser.add_argument(
            "--picks",
            type=base.natural,
            default=DEFAULT_PICKS,
            metavar="N",
            help=f"how many at the top of each list are its picks (default: up to {DEFAULT_PICKS})",
        )
        base.add_encoding_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        reading = Reading(options["encoding"])
        with progress_bar("Reading picks") as report:
            upload = upload_path(options["source"].absolute(), options["picks"], report, reading)
        for line in [*reading.report(), *upload.report]:
            self.say(line)
