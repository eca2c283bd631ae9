from argparse import ArgumentParser
from typing import Any

from evaluation.models import Study
from evaluation.studies import directions
from iconic_site.management.serving import ServingCommand
from iconic_site.management.serving_options import add_serving_arguments, serving_as_asked

MOST_STUDIES = 5


class Command(ServingCommand):
    help = "Serve the site, with its queue and workers, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serving_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with serving_as_asked(options) as supervisor:
            self.give_login()
            if options["share"] or options["https"]:
                self.name_open_studies()
            self.say("Ctrl-C stops everything.")
            supervisor.tend_forever()

    def name_open_studies(self) -> None:
        studies = Study.objects.filter(simulated=False, imported=False).order_by("-pk")
        for study in [each for each in studies if each.is_running][:MOST_STUDIES]:
            self.say(f"{directions.way_in(study)} (“{study}”)")
