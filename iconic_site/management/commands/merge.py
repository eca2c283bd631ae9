from argparse import ArgumentParser
from typing import Any

from iconic_site.moving.launch import launch_merge
from pipeline.categories.matching import find_categories
from pipeline.jobs.waiting import finish
from pipeline.management import base


class Command(base.Command):
    help = "Merge a category, with its photos, runs and boxes, into another."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("category", metavar="CATEGORY", help="the one whose name goes")
        parser.add_argument("--into", required=True, metavar="C", help="the one that stays")

    def handle(self, *args: Any, **options: Any) -> None:
        source, target = (find_categories([options[name]])[0] for name in ("category", "into"))
        finish([job := launch_merge(source, target)])
        self.say(job.outcome)
