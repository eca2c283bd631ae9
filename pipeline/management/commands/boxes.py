from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.imports.boxes import import_boxes
from pipeline.jobs.waiting import progress_bar
from pipeline.management import base
from pipeline.models import Box


class Command(base.Command):
    help = "Import boxes that people drew: a table of file,x0,y0,x1,y1, or COCO JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--subject",
            choices=Box.Subject.values,
            default=Box.Subject.OBJECT.value,
            help="what they are drawn round, where the file does not say (default: object)",
        )
        parser.add_argument(
            "--label",
            action="append",
            default=[],
            metavar="LABEL=CATEGORY",
            help="the category that one of the file's labels means; none for each photo's own",
        )
        base.add_encoding_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path, labels = options["file"], "\n".join(options["label"])
        with path.open("rb") as file, progress_bar("Importing boxes") as report:
            summary = import_boxes(
                file, path.name, options["subject"], report, labels, options["encoding"]
            )
        self.say(summary)
