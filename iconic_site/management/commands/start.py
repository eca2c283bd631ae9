from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence
from typing import Any

from evaluation.models import Study
from evaluation.studies.default import open_default_study
from iconic_site.management.downloads import agree_downloads
from iconic_site.management.finding import find_picks
from iconic_site.management.serving import ServingCommand
from iconic_site.management.serving_options import serving_as_asked
from iconic_site.models import Deletion
from pipeline.errors import UserError
from pipeline.imports.sample import launch_sample
from pipeline.imports.sources import launch_source
from pipeline.jobs.supervisor import Supervisor
from pipeline.jobs.waiting import wait
from pipeline.models import Category, Import, Job, Run
from pipeline.views.links import absolute
from pipeline.vision.networks.weights import WeightsSource
from pipeline.wording import listed


class Command(ServingCommand):
    help = "Add photos, find their best, open a study, and serve until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            nargs="?",
            metavar="SOURCE",
            help="anything that `iconic add` takes (default: a drawn sample, on an empty site)",
        )
        parser.add_argument(
            "--download",
            action=BooleanOptionalAction,
            help="whether to download the best method's weights for your own photos "
            "(default: ask on a terminal, and otherwise do not)",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with serving_as_asked(options) as supervisor:
            left = list(Import.objects.filter(status__in=Job.ACTIVE))  # by an interrupted start
            source, encoding = options["source"], options["encoding"]
            job = launch_source(source, encoding=encoding, again=True) if source else None
            self.give_login()
            # Asked before the long waits, so that the user can walk away from them.
            has_own = job or Category.objects.filter(is_sample=False, pool_size__gt=0).exists()
            downloads = agree_downloads(options["download"], self.say) if has_own else ()
            try:
                wait(left, supervisor)
            except UserError as error:
                self.say(str(error))
            if not job and is_new_site():
                self.say("Drawing a sample. To use your own photos: iconic start FOLDER")
                job = launch_sample()
            if job:
                self.see_added(job, supervisor)
            self.open_study(supervisor, downloads)
            self.say("Ctrl-C stops everything.")
            if Run.objects.done().with_picks().exists():
                self.say(
                    f"Each category's shortlist is on its page, at {absolute('/')}. "
                    "For the files: iconic export shortlist -o shortlist.zip"
                )
            supervisor.tend_forever()

    def open_study(self, supervisor: Supervisor, downloads: Sequence[WeightsSource]) -> None:
        try:
            find_picks(supervisor, downloads, self.say)
            study = open_default_study()
            self.say(f"“{study}” compares {listed(list(study.arms.all()))}.")
            self.give_directions(study)
        except UserError as error:  # the site is where to put it right, so keep serving
            self.say(f"No study was opened. {error}")


def is_new_site() -> bool:
    """One whose photos have all been deleted is not new, and does not get the sample back."""
    held = (Category.objects, Study.objects, Deletion.objects)
    return not any(rows.exists() for rows in held)
