from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.models import Study
from evaluation.studies.arms import left_out
from evaluation.studies.options import create_from_options
from iconic_site.guide.goals import JUDGE
from iconic_site.management.serving import StudyCommand
from pipeline.imports.picks import DEFAULT_PICKS, upload_path
from pipeline.jobs.waiting import progress_bar
from pipeline.management.base import natural
from pipeline.sources.files.reading import Reading


class Command(StudyCommand):
    help = "Open a blind study of your methods' picks, and serve until Ctrl-C."
    goal, subject = JUDGE, "Methods"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("source", metavar="SOURCE", type=Path, help="a folder or zip of method/category/photo")
        add("--picks", type=natural, default=DEFAULT_PICKS, metavar="N", help="as for `upload`")
        super().add_arguments(parser)

    def create(self, name: str, options: dict[str, Any]) -> Study:
        source, reading = options["source"].absolute(), Reading(options["encoding"])
        with progress_bar("Reading picks") as report:
            upload = upload_path(source, options["picks"], report, reading)
        methods = list(dict.fromkeys(run.method for run in upload.runs))
        categories = list(dict.fromkeys(run.category for run in upload.runs))
        self.say("\n".join([*reading.report(), *upload.report, *left_out(methods, categories)]))
        return create_from_options(name, methods=methods)
