from argparse import ArgumentParser
from collections import defaultdict
from typing import Any

from django.db import transaction

from iconic_site.management.photos import NAMED_HELP, find_photo
from iconic_site.moving.launch import launch_move
from pipeline.jobs.waiting import finish
from pipeline.management import base


class Command(base.Command):
    help = "Move photos to another category."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="+", metavar="NAME", help=NAMED_HELP)
        parser.add_argument("--to", required=True, metavar="C", help="made if need be")
        parser.add_argument("--category", metavar="C", help="the photos', if a name is in several")

    def handle(self, *args: Any, **options: Any) -> None:
        by_category = defaultdict(list)
        for name in options["names"]:
            photo = find_photo(name, options["category"])
            by_category[photo.category].append(photo.pk)
        with transaction.atomic():
            jobs = [launch_move(source, ids, options["to"]) for source, ids in by_category.items()]
        finish(jobs)
        for job in jobs:
            self.say(job.outcome)
