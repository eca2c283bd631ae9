from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from iconic_site.guide.goals import LABEL
from iconic_site.management.serving import ServingCommand
from iconic_site.management.serving_options import serving_as_asked
from pipeline.imports.sources import launch_source


class Command(ServingCommand):
    help = "Add photos to label, alone or with a crowd, and serve until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="SOURCE", help="anything that `iconic add` takes")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with serving_as_asked(options) as supervisor:
            job = launch_source(options["source"], encoding=options["encoding"], again=True)
            self.see_added(job, supervisor)
            self.give_login(reverse("guide", args=[LABEL.name]))
            self.say("Open that link to start labelling. Ctrl-C stops everything.")
            supervisor.tend_forever()
