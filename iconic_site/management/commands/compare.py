import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from evaluation.kinds import MaterialFiles
from evaluation.models import Study
from evaluation.studies.options import Options, create_from_files
from iconic_site.guide.goals import COMPARE
from iconic_site.management.serving import StudyCommand
from pipeline.jobs.waiting import progress_bar


class Command(StudyCommand):
    help = "Open a comparison of image models, and serve until Ctrl-C."
    goal, subject = COMPARE, "Models"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("source", metavar="SOURCE", type=Path, help="a folder or zip of model/id.png")
        add("--prompts", type=Path, metavar="FILE", help="a table id,prompt")
        add("--question", action="append", metavar="TEXT", help="as for `iconic study create`")
        add("--kind", choices=COMPARE.kinds, default=COMPARE.kinds[0], help="default: %(default)s")
        super().add_arguments(parser)

    def create(self, name: str, options: dict[str, Any]) -> Study:
        kind = options["kind"]
        given = Options(questions=options["question"]).given(kind, has_images=True)
        files = MaterialFiles(options["source"], options["prompts"], options["encoding"])
        say = partial(tqdm.write, file=sys.stderr)
        with progress_bar("Reading images") as report:
            return create_from_files(name, kind, files, given, report, say)
