from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.building import open_default_study
from iconic_site.accounts.links import admin_login_link
from iconic_site.serving import add_serving_arguments, serving
from pipeline import commands
from pipeline.errors import UserError
from pipeline.imports import report
from pipeline.imports.launching import launch_path, launch_source
from pipeline.models import Category, Import
from pipeline.runs import launch_missing_runs
from pipeline.supervisor import Supervisor
from pipeline.waiting import wait

SAMPLE_PHOTOS = 160  # in each category


class Command(commands.Command):
    help = "Add photos, run the default methods, open a study, and serve until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            nargs="?",
            metavar="SOURCE",
            help="anything that `iconic add` takes (default: a drawn sample, on an empty site)",
        )
        add_serving_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with serving(options["host"], options["port"], options["workers"]) as supervisor:
            job = launch_source(options["source"]) if options["source"] else None
            self.announce(f"Admin login (works once): {admin_login_link()}")
            if not job and not Category.objects.exists():
                self.say("Drawing a sample. To use your own photos: iconic start FOLDER")
                job = launch_path(draw_sample(supervisor.folder / "drawn sample"), is_sample=True)
            if job:
                self.add(job, supervisor)
            try:
                if runs := launch_missing_runs():
                    self.say(f"Finding iconic photos in {len(runs)} runs.")
                    wait(runs, supervisor)
                self.announce(f"Raters' link: {open_default_study().link}")
            except UserError as error:  # the site is where to put it right, so keep serving
                self.say(f"No study was opened. {error}")
            self.say("Ctrl-C stops everything.")
            supervisor.tend_forever()

    def add(self, job: Import, supervisor: Supervisor) -> None:
        wait([job], supervisor)
        for line in report.summary(job):
            self.say(line)
        if not job.pools:
            raise UserError("Nothing in it could be added; the reasons are above.")

    def announce(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def draw_sample(folder: Path) -> Path:
    from pipeline.vision.scenes import CATEGORIES, draw_pool

    for category in CATEGORIES:
        (folder / category).mkdir(parents=True)
        for name, data in draw_pool(category, SAMPLE_PHOTOS):
            (folder / category / name).write_bytes(data)
    return folder
